/** Logseq writes a page about a second after an edit, over whatever the daemon wrote meanwhile. */
import type { Client } from "../shared/client";
import { currentPage, flattened } from "./pages";

const WRITE_MS = 1500;
const PATIENCE_MS = 8000; // A long page is written only after three seconds without input.
const POLL_MS = 200;

/** Gives a function that ends editing, and resolves once the page's file has all its blocks. */
export function saver(client: Client, shownPage: () => string | undefined) {
  let editedAt = 0;
  logseq.DB.onChanged(() => (editedAt = Date.now()));
  return async () => {
    const page = (await currentPage()) ?? shownPage() ?? "";
    if (await logseq.Editor.getEditingBlockContent()) editedAt = Date.now();
    await logseq.Editor.exitEditingMode();
    if (Date.now() > editedAt + PATIENCE_MS) return;
    // The file cannot show that a deletion is still to be written, so that goes by the clock.
    while (Date.now() < editedAt + WRITE_MS || !(await isWritten(client, page))) {
      if (Date.now() > editedAt + PATIENCE_MS)
        throw new Error(`Logseq has not saved “${page}” yet, so nothing was changed. Try again.`);
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  };
}

async function isWritten(client: Client, page: string): Promise<boolean> {
  const blocks = flattened((await logseq.Editor.getPageBlocksTree(page)) ?? []);
  const shown = await client
    .call("panel", { entity: page, limit: 1, fresh: true })
    .catch(() => null);
  const file = shown?.note ? await client.call("document", { path: shown.note }) : null;
  const lines = blocks.flatMap(({ content }) => content?.split("\n") ?? []);
  return lines.every((line) => (file?.text ?? "").includes(line.trim()));
}
