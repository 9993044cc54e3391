/** Applies the edit that adds a reason. The daemon computes it, and Obsidian makes it. */
import { type App, MarkdownView, type TFile } from "obsidian";

import type { Params } from "../shared/api";
import type { Client } from "../shared/client";

const CHANGED_MEANWHILE = "The note changed meanwhile, so nothing was added. Try again.";

/** A note that is being edited gets the change in its editor, which keeps the cursor and undo. */
export async function writeReason(
  app: App,
  client: Client,
  reason: Params<"add_reason">,
  file: TFile | null,
) {
  if (!file) return false;
  const editor = app.workspace
    .getLeavesOfType("markdown")
    .map(({ view }) => view)
    .filter((view) => view instanceof MarkdownView)
    .find((view) => view.file === file && view.getMode() === "source")?.editor;
  const before = editor ? editor.getValue() : await app.vault.read(file);
  const { text, changed } = await client.call("reason_edit", { ...reason, text: before });
  if (!changed) return false;
  if (editor) {
    if (editor.getValue() !== before) throw new Error(CHANGED_MEANWHILE);
    const { start, end, inserted } = difference(before, text);
    editor.replaceRange(inserted, editor.offsetToPos(start), editor.offsetToPos(end));
  } else {
    await app.vault.process(file, (now) => {
      if (now !== before) throw new Error(CHANGED_MEANWHILE);
      return text;
    });
  }
  return true;
}

/** Finds the one stretch of `before` that has to be replaced to give `after`. */
function difference(before: string, after: string) {
  const shorter = Math.min(before.length, after.length);
  let [start, tail] = [0, 0];
  while (start < shorter && before[start] === after[start]) start++;
  while (start + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { start, end: before.length - tail, inserted: after.slice(start, after.length - tail) };
}
