import { signal } from "@preact/signals";
import { type Query, QueryClient, QueryObserver } from "@tanstack/preact-query";

import type { Change, Operation, Params, Result, Status } from "./api";
import { asFailure, type Failure, type Transport } from "./rpc";

const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 2000;
// Commits and syncs send no notice, so the status is polled, and often while one of them is due.
export const BUSY_POLL_MS = 3000;
const IDLE_POLL_MS = 20_000;

export type Connection = { state: "connecting" | "up" } | { state: "down"; failure: Failure };

/** The client of one vault's daemon. It connects at once, and reconnects until it is closed. */
export class Client {
  readonly connection = signal<Connection>({ state: "connecting" });
  /** The latest status, which stays while the daemon is down. */
  readonly status = signal<Status | null>(null);
  /** Only the answers on show, so no page opens with an old one. The daemon needs no network. */
  readonly answers = new QueryClient({
    defaultOptions: { queries: { networkMode: "always", retry: false, gcTime: 0 } },
  });
  private readonly closing = new AbortController();
  private stopWaiting = () => {};

  constructor(private readonly transport: Transport) {
    const poll = new QueryObserver(this.answers, {
      queryKey: ["status"],
      queryFn: () => this.call("status", {}),
      refetchInterval: ({ state }) => (isBusy(state.data) ? BUSY_POLL_MS : IDLE_POLL_MS),
      refetchIntervalInBackground: true,
    });
    const stop = poll.subscribe(({ data = null }) => {
      const before = this.status.peek();
      this.status.value = data;
      if (before && data && unannounced(before) !== unannounced(data)) void this.refresh();
    });
    this.closing.signal.addEventListener("abort", stop);
    void this.stayConnected();
  }

  /** Calls an operation. The promise rejects with a `Failure`. */
  call<Name extends Operation>(name: Name, params: Params<Name>): Promise<Result<Name>> {
    return this.transport.call(name, params) as Promise<Result<Name>>;
  }

  /** Tries to connect now, without waiting for the next retry. */
  retry(): void {
    this.stopWaiting();
  }

  /** Makes the views ask again, and waits for all but the costly answers. */
  async refresh(change?: Change): Promise<void> {
    const isSave = change?.paths.length && !change.truncated;
    const shown = this.answers.getQueryCache().getAll();
    if (!isSave) shown.filter(({ meta }) => meta?.perCommit).forEach(askAgain);
    await Promise.all(shown.filter(({ meta }) => !meta?.perCommit).map(askAgain));
  }

  close(): void {
    this.closing.abort();
    this.stopWaiting();
    this.answers.clear();
  }

  private async stayConnected(): Promise<void> {
    const { signal } = this.closing;
    let delay = FIRST_RETRY_MS;
    const report = (change: Change) => {
      if (this.connection.peek().state !== "up") this.connection.value = { state: "up" };
      delay = FIRST_RETRY_MS;
      void this.refresh(change);
    };
    while (!signal.aborted) {
      const failure = asFailure(await this.transport.watch(report, signal).catch((error) => error));
      if (signal.aborted) return;
      const before = this.connection.peek();
      if (before.state !== "down" || before.failure.message !== failure.message)
        this.connection.value = { state: "down", failure };
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, delay);
        this.stopWaiting = () => (clearTimeout(timer), resolve());
      });
      delay = Math.min(2 * delay, LAST_RETRY_MS);
    }
  }
}

/** An answer that is on its way may predate the change. All who wait for it share one more call. */
async function askAgain(query: Query): Promise<void> {
  if (query.state.fetchStatus === "fetching") await query.fetch().catch(() => {});
  if (query.isActive()) await query.fetch().catch(() => {});
}

function isBusy(status?: Status): boolean {
  if (!status?.ready) return true;
  return Boolean(status.git.pending || (status.sync.state === "ok" && status.sync.unpushed));
}

/** Gives the part of a status that changes answers without a notice. */
function unannounced({ ready, git, sync, layers }: Status): string {
  const states = Object.values(layers).map(({ state, pending }) => [state, !pending]);
  return JSON.stringify([ready, git.head, git.held, sync.conflicts, states]);
}
