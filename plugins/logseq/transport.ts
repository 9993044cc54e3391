import type { Result } from "../shared/api";
import { Failure, overHttp, type Transport } from "../shared/rpc";

declare global {
  interface Window {
    laplasdConnections?: Record<string, { origin: string; token: string }>;
  }
}

/** Finds the daemon of whichever graph is open, at an address that `install logseq` recorded. */
export async function connect(): Promise<Transport> {
  const folder = (await logseq.App.getCurrentGraph())?.path;
  const recorded = folder ? await connections() : {};
  const named = recorded[folder ?? ""];
  if (named) return overHttp(named.origin, named.token);
  // Logseq may name the folder through a symbolic link, which only a daemon can follow.
  for (const { origin, token } of Object.values(recorded)) {
    const transport = overHttp(origin, token);
    const reply = await transport("serves_folder", { folder }).catch(() => null);
    if ((reply as Result<"serves_folder"> | null)?.served) return transport;
  }
  throw new Failure("not_found", "Run `laplasd install logseq` in this graph’s folder.");
}

/** Reads the recorded addresses. They are in a script, since a `file://` frame can fetch no file. */
async function connections() {
  const script = document.createElement("script");
  script.src = `connections.js?${Date.now()}`;
  await new Promise((done) => (document.head.appendChild(script).onload = script.onerror = done));
  script.remove();
  return window.laplasdConnections ?? {};
}
