import type { Change, Result } from "../shared/api";
import { HttpTransport } from "../shared/http";
import { Failure, type Transport } from "../shared/rpc";

declare global {
  interface Window {
    laplasdConnections?: Record<string, { origin: string; token: string }>;
  }
}

/** Calls the daemon of whichever graph is open, at the address that `install logseq` recorded. */
export class GraphTransport implements Transport {
  private http?: HttpTransport;
  private leaving = new AbortController();

  call(method: string, params: object): Promise<unknown> {
    return this.http?.call(method, params) ?? Promise.reject(notSetUp());
  }

  async watch(report: (change: Change) => void, signal: AbortSignal): Promise<void> {
    this.leaving = new AbortController();
    const graph = await logseq.App.getCurrentGraph();
    this.http = graph ? await transportFor(graph.path) : undefined;
    if (!this.http) throw notSetUp();
    await this.http.watch(report, AbortSignal.any([signal, this.leaving.signal]));
  }

  leaveGraph(): void {
    this.leaving.abort();
  }
}

/** Logseq may name the folder through a symbolic link, which only a daemon can follow. */
async function transportFor(folder: string): Promise<HttpTransport | undefined> {
  const recorded = Object.entries(await connections()).map(([path, { origin, token }]) => ({
    path,
    transport: new HttpTransport(origin, token),
  }));
  const named = recorded.find(({ path }) => path === folder);
  if (named) return named.transport;
  for (const { transport } of recorded) {
    const reply = await transport.call("serves_folder", { folder }).catch(() => null);
    if ((reply as Result<"serves_folder"> | null)?.served) return transport;
  }
}

function notSetUp(): Failure {
  return new Failure("not_found", "Run `laplasd install logseq` in this graph’s folder.");
}

/** Reads the recorded addresses. They are in a script, since a `file://` frame can fetch no file. */
async function connections() {
  const script = Object.assign(document.createElement("script"), {
    src: `connections.js?${Date.now()}`,
  });
  await new Promise((done) =>
    document.head.append(Object.assign(script, { onload: done, onerror: done })),
  );
  script.remove();
  return window.laplasdConnections ?? {};
}
