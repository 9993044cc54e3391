/** Gives the note renderer the vault's files, through the daemon. */
import type { Library, Note } from "../notes/library";
import type { Result } from "../shared/api";
import type { Client } from "../shared/client";
import { address, addressOf } from "./route";

export function vaultLibrary(client: Client, at?: string): Library {
  return {
    note: async (path) => noteOf(await client.call("document", { path, at })),
    async attachment(path) {
      const { media_type, content } = await client.call("attachment", { path, at });
      return `data:${media_type};base64,${content}`;
    },
    address: addressOf,
    tagAddress: (tag) => address({ page: "search", query: `tag:${tag}` }),
  };
}

export function noteOf({ path, text, flavor, links }: Result<"document">): Note {
  const byTarget = new Map(links.map((link) => [link.target, link]));
  return {
    path,
    text,
    flavor,
    resolve(target) {
      const link = byTarget.get(target);
      // A link that the app would not follow, such as one to an alias, may still name an entity.
      const id = link?.path ?? link?.target_id ?? target;
      return { id, path: link?.path ?? null, line: link?.target_line ?? null };
    },
  };
}
