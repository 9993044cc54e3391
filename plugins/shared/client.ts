import { signal } from "@preact/signals";
import { type Query, QueryClient, QueryObserver } from "@tanstack/preact-query";

import type { Operation, Params, Result, Status } from "./api";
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
  private readonly poll = new QueryObserver(this.answers, {
    queryKey: ["status"],
    queryFn: () => this.call("status", {}),
    refetchInterval: ({ state }) => (isBusy(state.data) ? BUSY_POLL_MS : IDLE_POLL_MS),
    refetchIntervalInBackground: true,
  });
  private transport!: Promise<Transport>;
  /** Ends the present connection, or else the pause before the next. */
  private interrupt = () => {};
  private isClosed = false;

  /** `connect` finds the daemon, anew for each connection. */
  constructor(private readonly connect: () => Promise<Transport>) {
    void this.stayConnected();
    this.poll.subscribe(({ data = null }) => {
      const before = this.status.peek();
      this.status.value = data;
      if (before && data && unannounced(before) !== unannounced(data)) void this.refresh();
    });
  }

  /** Calls an operation. The promise rejects with a `Failure`. */
  async call<Name extends Operation>(name: Name, params: Params<Name>): Promise<Result<Name>> {
    return (await this.transport)(name, params) as Promise<Result<Name>>;
  }

  /** Looks for the daemon again, without waiting for the next retry. */
  reconnect(): void {
    this.interrupt();
  }

  /** Makes the views ask again, and waits for all but the costly answers, which a save spares. */
  async refresh(isSave = false): Promise<void> {
    const shown = this.answers.getQueryCache().getAll();
    if (!isSave) shown.filter(({ meta }) => meta?.perCommit).forEach(askAgain);
    await Promise.all(shown.filter(({ meta }) => !meta?.perCommit).map(askAgain));
  }

  close(): void {
    this.isClosed = true;
    this.interrupt();
    this.poll.destroy();
    this.answers.clear();
  }

  private async stayConnected(): Promise<void> {
    for (let delay = FIRST_RETRY_MS; !this.isClosed; delay = Math.min(2 * delay, LAST_RETRY_MS)) {
      const attempt = new AbortController();
      this.interrupt = () => attempt.abort();
      const failure = await this.watch(attempt.signal).catch(asFailure);
      const before = this.connection.peek();
      if (before.state === "up") delay = FIRST_RETRY_MS;
      if (attempt.signal.aborted) continue;
      if (before.state !== "down" || before.failure.message !== failure.message)
        this.connection.value = { state: "down", failure };
      await new Promise<void>((resolve) => setTimeout((this.interrupt = resolve), delay));
    }
  }

  /** Refreshes the views on connecting and at each change, until the connection fails. */
  private async watch(signal: AbortSignal): Promise<never> {
    this.transport = this.connect();
    const transport = await this.transport;
    let { instance, revision } = (await transport("ping", {}, signal)) as Result<"ping">;
    this.connection.value = { state: "up" };
    void this.refresh();
    for (;;) {
      const next = (await transport(
        "wait",
        { instance, after: revision },
        signal,
      )) as Result<"wait">;
      if (next.truncated || next.revision !== revision)
        void this.refresh(next.paths.length > 0 && !next.truncated);
      ({ instance, revision } = next);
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
  return Boolean(status.git.pending || (status.sync.state !== "off" && status.sync.unpushed));
}

/** Gives the part of a status that changes answers without a notice. */
function unannounced({ ready, git, sync, layers, warnings }: Status): string {
  const states = Object.values(layers).map(({ state, pending }) => [state, !pending]);
  return JSON.stringify([ready, git.head, git.held, sync.conflicts, states, warnings]);
}
