import { notRunning, changeToEverything, Failure, request, resultOf, type Transport } from "./rpc";
import type { Change, Envelope } from "./api";

const WAIT_SECONDS = 25;

/** Calls the daemon over loopback HTTP, and learns of changes by long polling. */
export class HttpTransport implements Transport {
  constructor(
    private readonly origin: string,
    private readonly token: string,
  ) {}

  async call(method: string, params: object, signal?: AbortSignal): Promise<unknown> {
    let response, text;
    try {
      response = await fetch(`${this.origin}/rpc`, {
        method: "POST",
        headers: { Authorization: `Bearer ${this.token}`, "Content-Type": "application/json" },
        body: request(method, params),
        signal,
      });
      text = await response.text();
    } catch {
      throw notRunning();
    }
    if (response.headers.get("Content-Type")?.includes("json")) return resultOf(JSON.parse(text));
    throw new Failure(
      "forbidden",
      `${this.origin} answered ${response.status}: ${text.slice(0, 200)}`,
    );
  }

  async watch(report: (change: Change) => void, signal: AbortSignal): Promise<void> {
    let last = changeToEverything((await this.call("ping", {}, signal)) as Envelope);
    report(last);
    for (;;) {
      const given = { instance: last.instance, after: last.revision, timeout: WAIT_SECONDS };
      const next = (await this.call("wait", given, signal)) as Change;
      if (next.instance !== last.instance) report(changeToEverything(next));
      else if (next.revision !== last.revision) report(next);
      last = next;
    }
  }
}
