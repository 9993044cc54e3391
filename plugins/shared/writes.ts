/** The writes that several views offer. Each one gives back the way to undo it, if there is one. */
import type { Params } from "./api";
import type { Host } from "./host";

export type Undo = () => Promise<unknown>;

/** Makes the undo for a write's receipt. A receipt without `op` cannot be undone. */
export function undoOf({ client }: Host, { op }: { op?: string | null }): Undo | undefined {
  return op ? () => client.call("undo", { op }) : undefined;
}

export async function review(host: Host, item: string, verdict: Params<"review">["verdict"]) {
  await host.save?.();
  return undoOf(host, await host.client.call("review", { item, verdict }));
}

/** Brings back a version or some of its lines. The undo restores the text that it replaced. */
export async function restore(host: Host, params: Params<"restore">): Promise<Undo | undefined> {
  const { client } = host;
  await host.save?.();
  const { sha, path, previous } = await client.call("restore", params);
  return sha && previous ? () => client.call("restore", { path, at: previous }) : undefined;
}
