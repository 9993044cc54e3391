/** Every write answers with a receipt, and one operation takes any of them back. */
import { signal } from "@preact/signals";

import type { Params, Result } from "./api";
import type { Host } from "./host";
import type { Failure } from "./rpc";

/** Without `op`, nothing changed, and `reason` says why. */
export type Receipt = Pick<Result<"undo">, "op" | "reason" | "paths"> & { is_final?: boolean };

type Write =
  "add_reason" | "edit_note" | "restore" | "review" | "review_step" | "sync_resolve" | "undo";

/** What the latest write did, and the `op` that undoes it. */
export const toast = signal<{ text: string; op?: string | null } | null>(null);

const reason = "This has changed since it was shown, so nothing was written. Look at it again.";
/** The answer to a click on something that is no longer as it was shown. */
export const OUTDATED: Receipt = { op: null, paths: [], reason };

/** Saves the editor's text first, or the write would be made on an older one. */
export async function write<Name extends Write>(host: Host, name: Name, params: Params<Name>) {
  // An older message would read as this write's result. It stays only to show how its Undo went.
  if (!("op" in params && params.op === toast.peek()?.op)) toast.value = null;
  await host.save?.();
  const isAimed = ["seen", "task"].some((key) => key in params);
  return (host.client.call(name, params) as Promise<Receipt>).catch((failure: Failure) => {
    if (isAimed && ["changed", "not_found", "ambiguous"].includes(failure.code)) return OUTDATED;
    throw failure;
  });
}

/** Takes a write back for good, or throws the cause why that changed nothing. */
export async function undo(host: Host, op: string): Promise<Receipt> {
  const receipt = await write(host, "undo", { op });
  if (!receipt.op) throw new Error(receipt.reason ?? "Nothing changed.");
  return { ...receipt, is_final: true };
}
