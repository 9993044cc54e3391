/** Translates between the daemon's files and lines, and Logseq's pages and blocks. */
import type { BlockEntity } from "@logseq/libs/dist/LSPlugin";

import type { Client } from "../shared/client";
import { nameOf } from "../shared/files";
import type { Target } from "../shared/host";

/** Names the page of the block that is being edited, or else the page on show. */
export async function currentPage(): Promise<string | undefined> {
  const within = (await logseq.Editor.getCurrentBlock()) ?? (await logseq.Editor.getCurrentPage());
  const holder = (within as BlockEntity | null)?.page;
  const page = holder ? await logseq.Editor.getPage(holder.id) : within;
  return (page?.originalName ?? page?.name) as string | undefined;
}

export async function open(client: Client, { path, line, label }: Target): Promise<void> {
  const page = path ? (await client.call("panel", { path, limit: 1 })).panel?.entity.label : label;
  const name = page ?? label ?? nameOf(path ?? "");
  const block = path && line && line > 1 ? await blockAt(client, name, path, line) : undefined;
  if (block) logseq.Editor.scrollToBlockInPage(name, block.uuid);
  else logseq.App.pushState("page", { name });
}

/** Finds the block that holds a line. Blocks come in the file's order, so it counts their starts. */
async function blockAt(client: Client, page: string, path: string, line: number) {
  const { text } = await client.call("read", { entity: path, lines: [1, line] });
  const blocks = flattened((await logseq.Editor.getPageBlocksTree(page)) ?? []);
  let begun = 0;
  for (const written of text.split("\n")) {
    const first = blocks[begun]?.content?.split("\n")[0]?.trim();
    if (written.trim().replace(/^(-|\*+)(\s+|$)/, "") === first) begun++;
  }
  return blocks[begun - 1];
}

export function flattened(blocks: BlockEntity[]): BlockEntity[] {
  return blocks.flatMap((block) => [block, ...flattened((block.children ?? []) as BlockEntity[])]);
}
