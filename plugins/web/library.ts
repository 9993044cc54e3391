/** Gives the note renderer the vault's files, through the daemon. */
import { h } from "preact";
import { useMemo } from "preact/hooks";

import type { Library, Note } from "../notes/library";
import type { Result } from "../shared/api";
import { type Host, useHost } from "../shared/host";
import { announce } from "../shared/views/Toast";
import { write } from "../shared/writes";
import { Queries } from "./note/Queries";
import { address, addressOf } from "./route";
import { isDark } from "./theme";

export function useLibrary(at?: string): Library {
  const host = useHost();
  return useMemo(() => vaultLibrary(host, isDark.value, at), [isDark.value, at]);
}

function vaultLibrary(host: Host, isDark: boolean, at?: string): Library {
  const { client } = host;
  const library: Library = {
    note: async (path) => noteOf(await client.call("document", { path, at })),
    async attachment(path) {
      const { media_type, content } = await client.call("attachment", { path, at });
      return `data:${media_type};base64,${content}`;
    },
    diagram: async (source) => (await import("./diagrams.js")).diagramSvg(source, isDark),
    address: addressOf,
    tagAddress: (tag) => address({ page: "search", query: `tag:${tag}` }),
    drawQueries: (within, flavor) => h(Queries, { within, library, at, flavor }),
  };
  if (!at)
    library.tick = (task) =>
      write(host, "edit_note", task).then(
        (receipt) => announce(task.done ? "Ticked." : "Unticked.", receipt),
        (failure: Error) => announce(`Nothing changed. ${failure.message}`),
      );
  return library;
}

export type Linked = Pick<Result<"document">, "links"> & Omit<Note, "resolve">;

export function noteOf({ links, ...note }: Linked): Note {
  const byTarget = new Map(links.map((link) => [link.target, link]));
  return {
    ...note,
    resolve(target) {
      const link = byTarget.get(target);
      // A link that the app would not follow, such as one to an alias, may still name an entity.
      const id = link?.path ?? link?.target_id ?? target;
      return { id, path: link?.path ?? null, line: link?.target_line ?? null };
    },
  };
}
