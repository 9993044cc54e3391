import type { Change, Operation, Params, Result, Status } from "./api";
import { coalesced, Observable } from "./observable";
import { asFailure, changeToEverything, type Failure, type Transport } from "./rpc";

const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 2000;
// Commits and syncs send no notice, so the status is polled, and often while one of them is due.
const STATUS_AFTER_CHANGE_MS = 300;
const BUSY_POLL_MS = 3000;
const IDLE_POLL_MS = 20_000;

export type Connection = { state: "connecting" | "up" } | { state: "down"; failure: Failure };

/** The client of one vault's daemon. It connects at once, and reconnects until it is closed. */
export class Client {
  readonly connection = new Observable<Connection>({ state: "connecting" });
  /** The latest change. Every new connection counts as a change to everything. */
  readonly change = new Observable<Change | null>(null);
  readonly status = new Observable<Status | null>(null);
  private readonly closing = new AbortController();
  private stopWaiting = () => {};
  private poll?: ReturnType<typeof setTimeout>;

  constructor(private readonly transport: Transport) {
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

  readonly refreshStatus = coalesced(async () => {
    const status = await this.call("status", {}).catch(() => null);
    if (this.closing.signal.aborted || this.connection.value.state !== "up") return;
    if (status?.ready && this.status.value?.ready === false)
      this.change.set(changeToEverything(status));
    if (status) this.status.set(status);
    const isDue = status?.git.pending || (status?.sync.state === "ok" && status.sync.unpushed);
    this.pollIn(isDue || !status?.ready ? BUSY_POLL_MS : IDLE_POLL_MS);
  });

  /** Makes every view ask again. It is for after a write, which may change no indexed file. */
  async refresh(): Promise<void> {
    if (this.change.value) this.change.set(changeToEverything(this.change.value));
    await this.refreshStatus();
  }

  close(): void {
    this.closing.abort();
    this.stopWaiting();
    clearTimeout(this.poll);
  }

  private pollIn(delay: number): void {
    clearTimeout(this.poll);
    this.poll = setTimeout(this.refreshStatus, delay);
  }

  private async stayConnected(): Promise<void> {
    const { signal } = this.closing;
    let delay = FIRST_RETRY_MS;
    const report = (change: Change) => {
      const isNew = this.connection.value.state !== "up";
      if (isNew) this.connection.set({ state: "up" });
      delay = FIRST_RETRY_MS;
      this.change.set(change);
      this.pollIn(isNew ? 0 : STATUS_AFTER_CHANGE_MS);
    };
    while (!signal.aborted) {
      const failure = asFailure(await this.transport.watch(report, signal).catch((error) => error));
      if (signal.aborted) return;
      const before = this.connection.value;
      if (before.state !== "down" || before.failure.message !== failure.message) {
        this.connection.set({ state: "down", failure });
        this.status.set(null);
      }
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, delay);
        this.stopWaiting = () => (clearTimeout(timer), resolve());
      });
      delay = Math.min(2 * delay, LAST_RETRY_MS);
    }
  }
}
