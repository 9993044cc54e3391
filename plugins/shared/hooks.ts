/** Preact hooks for reading from the daemon and for acting on it. */
import { signal, useSignal } from "@preact/signals";
import { keepPreviousData, useQuery as useCached } from "@tanstack/preact-query";
import { createContext } from "preact";
import { useContext, useLayoutEffect, useState } from "preact/hooks";

import type { Operation, Params, Result, Status } from "./api";
import { useHost } from "./host";
import { asFailure, type Failure } from "./rpc";

export const MAX_ROWS = 5000; // The most that the daemon lists.

export function useStatus(): Status | null {
  return useHost().client.status.value;
}

export interface Query<Answer> {
  /** While `isLoading`, this is still the answer to the previous parameters. */
  answer?: Answer;
  failure?: Failure;
  isLoading: boolean;
}

interface QueryOptions {
  /** For a costly query: it is repeated after each commit, but not after each save of a file. */
  perCommit?: boolean;
  /** The query is also repeated whenever this value changes. */
  version?: unknown;
}

/** A hidden view keeps its answers and asks nothing, until it is shown again. */
export const IsHidden = createContext(false);

/** Calls an operation, and again whenever the vault changes. With null `params` it calls nothing. */
export function useQuery<Name extends Operation>(
  name: Name,
  params: Params<Name> | null,
  { perCommit, version }: QueryOptions = {},
): Query<Result<Name>> {
  const { client } = useHost();
  const ask = (): Promise<Partial<Query<Result<Name>>>> =>
    client.call(name, params as Params<Name>).then(
      (answer) => ({ answer }),
      // A refusal is an answer too. Without any, the last one stays until the daemon is back.
      (failure: Failure) => (failure.code === "down" ? Promise.reject(failure) : { failure }),
    );
  const { data, isPlaceholderData } = useCached(
    {
      queryKey: [name, params, version],
      queryFn: ask,
      enabled: !useContext(IsHidden) && Boolean(params),
      placeholderData: keepPreviousData,
      meta: { perCommit },
    },
    client.answers,
  );
  return params ? { ...data, isLoading: !data || isPlaceholderData } : { isLoading: false };
}

/** Is `useState`, but Back finds the value as it was left, in a host that has a Back button. */
export function useKept<Value>(name: string, initial: Value): [Value, (value: Value) => void] {
  const own = useSignal<Record<string, unknown>>({});
  const kept = useHost().kept?.() ?? own;
  const set = (value: Value) => (kept.value = { ...kept.peek(), [name]: value });
  return [(kept.value[name] as Value | undefined) ?? initial, set];
}

/** Gives the number of rows that a list shows and, until that is `most`, a function to raise it. */
export function useLimit(list: string, first: number, most = MAX_ROWS) {
  const [limit, setLimit] = useKept(list, first);
  return [limit, limit < most && (() => setLimit(Math.min(5 * limit, most)))] as const;
}

/** A failure shows until the person does the next thing anywhere, or the connection changes. */
const lastFailure = signal<{ of: unknown; failure: Failure; during: unknown } | null>(null);

/** Tracks what a button starts. `run` does nothing while the previous job is still running. */
export function useAction() {
  const busy = useSignal(false); // State would change only at the next render, which is too late.
  const { connection } = useHost().client;
  async function run(job: () => Promise<unknown>) {
    if (busy.value) return;
    busy.value = true;
    lastFailure.value = null;
    const failure = await job().then(() => null, asFailure);
    if (failure) lastFailure.value = { of: busy, failure, during: connection.peek() };
    busy.value = false;
  }
  const last = lastFailure.value?.during === connection.value ? lastFailure.value : null;
  return { run, isBusy: busy.value, failure: last?.of === busy ? last.failure : undefined };
}

/** Gives a value only once it has stayed the same for a while. */
export function useDebounced<Value>(value: Value, milliseconds: number): Value {
  const [settled, setSettled] = useState(value);
  useLayoutEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value, milliseconds]);
  return settled;
}
