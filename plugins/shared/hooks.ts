/** Preact hooks for reading from the daemon and for acting on it. */
import { signal, useSignal } from "@preact/signals";
import { keepPreviousData, useQuery as useCached } from "@tanstack/preact-query";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import type { Operation, Params, Result, Status } from "./api";
import { useHost } from "./host";
import { asFailure, type Failure } from "./rpc";

export function useStatus(): Status | null {
  return useHost().client.status.value;
}

export interface Query<Answer> {
  /** While `isLoading`, this is still the answer to the previous parameters. */
  answer?: Answer;
  failure?: Failure;
  isLoading: boolean;
}

export interface QueryOptions {
  /** For a costly query: it is repeated after each commit, but not after each save of a file. */
  perCommit?: boolean;
  /** The query is also repeated whenever this value changes. */
  version?: unknown;
}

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
      enabled: Boolean(params),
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

export interface Action {
  /** Runs a job, unless the previous one is still running. */
  run(job: () => Promise<unknown>): Promise<void>;
  isBusy: boolean;
  failure?: Failure;
}

/** A failure shows until the person does the next thing, there or anywhere else. */
const lastFailure = signal<{ of: unknown; failure: Failure } | null>(null);

/** Tracks something that a button starts. */
export function useAction(): Action {
  const [isBusy, setBusy] = useState(false);
  const isRunning = useRef(false); // State would change only at the next render, which is too late.
  async function run(job: () => Promise<unknown>) {
    if (isRunning.current) return;
    isRunning.current = true;
    setBusy(true);
    lastFailure.value = null;
    await job().catch(
      (error) => (lastFailure.value = { of: isRunning, failure: asFailure(error) }),
    );
    isRunning.current = false;
    setBusy(false);
  }
  const last = lastFailure.value;
  return { run, isBusy, failure: last?.of === isRunning ? last.failure : undefined };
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

/**
 * Keeps a changing list from moving under the pointer. Each item holds the place where it first
 * showed, and new items go to the end. One that has left is marked as gone, for as long as `stays`.
 */
export function useStableList<Item>(
  items: Item[],
  idOf: (item: Item) => string,
  stays: (id: string) => boolean = () => true,
): { id: string; item: Item; isGone: boolean }[] {
  const seen = useRef(new Map<string, Item>()).current;
  const present = new Set<string>();
  for (const item of items) {
    let id = idOf(item);
    while (present.has(id)) id += "+"; // Two tasks of one note may have the same text.
    present.add(id);
    seen.set(id, item);
  }
  for (const id of seen.keys()) if (!present.has(id) && !stays(id)) seen.delete(id);
  return [...seen].map(([id, item]) => ({ id, item, isGone: !present.has(id) }));
}
