/** Gives the note renderer the files of a pack. With no daemon here, it resolves links itself. */
import type { Destination, Flavor, Library, Note } from "../notes/library";
import { kindOf, nameOf } from "../shared/files";
import { lettersOf } from "../shared/text";
import type { Entity } from "./entities";

const LOGSEQ_FOLDERS = /^(?:pages|journals|logseq|assets)\//;
const BLOCK_ID = /^[ \t-]*(?:id::|:id:) *([\da-f-]{36})/gim;

export class PackLibrary implements Library {
  private readonly flavor: Flavor;
  /** What each label, alias and `((uuid))` stands for. No alias in a pack is also a label. */
  private readonly ids = new Map<string, string>();
  private readonly pathsByName = new Map<string, string[]>();

  constructor(
    private readonly files: Map<string, Uint8Array>,
    entities: Entity[],
  ) {
    const paths = [...files.keys()].sort((one, other) => one.length - other.length);
    const inLogseqFolders = paths.filter((path) => LOGSEQ_FOLDERS.test(path));
    this.flavor = 2 * inLogseqFolders.length > paths.length ? "logseq" : "obsidian";
    for (const path of paths) {
      const name = nameOf(fold(path));
      if (!this.pathsByName.get(name)?.push(path)) this.pathsByName.set(name, [path]);
    }
    for (const { label, path, names } of entities)
      for (const name of names) this.ids.set(fold(name), path ?? label);
    for (const path of paths.filter((each) => kindOf(each) === "note"))
      for (const [, id] of this.text(path).matchAll(BLOCK_ID))
        this.ids.set(fold(`((${id}))`), path);
  }

  has(path: string): boolean {
    return this.files.has(path);
  }

  open(path: string): Note {
    const resolve = (target: string) => this.resolve(target, path);
    return { path, text: this.text(path), flavor: this.flavor, resolve };
  }

  async note(path: string): Promise<Note> {
    return this.open(path);
  }

  async attachment(path: string): Promise<string> {
    throw new Error(`A pack holds no attachments, so ${path} is not here.`);
  }

  address({ id, line }: Pick<Destination, "id" | "line">): string {
    return `#${new URLSearchParams(line ? { id, line: `${line}` } : { id })}`;
  }

  private text(path: string): string {
    return new TextDecoder().decode(this.files.get(path)).replace(/\r\n?/g, "\n");
  }

  private resolve(target: string, source: string): Destination {
    // In Logseq a `#` is part of a page's name, and the name of its file does not count.
    const page = this.flavor === "logseq" && this.ids.get(fold(target));
    const [name = "", ...anchors] = target.split("#").map((part) => part.trim());
    const path =
      page || (name ? (this.fileNamed(name, source) ?? this.ids.get(fold(name))) : source);
    if (!path || !this.has(path)) return { id: path ?? name, path: null, line: null };
    const anchor = page ? /^\(\((.+)\)\)$/.exec(target)?.[1] : anchors.at(-1);
    return { id: path, path, line: anchor ? this.lineOf(anchor, path) : null };
  }

  /** Finds the file whose path ends in a name. One beside the source wins, and then the shortest. */
  private fileNamed(name: string, source: string): string | undefined {
    const tail = fold(name).replace(/^(?:\.{0,2}\/)+/, "");
    const folder = source.slice(0, source.lastIndexOf("/") + 1);
    const fitting = [tail, `${tail}.md`].flatMap((each) =>
      (this.pathsByName.get(nameOf(each)) ?? []).filter((path) =>
        `/${fold(path)}`.endsWith(`/${each}`),
      ),
    );
    return fitting.find((path) => path.startsWith(folder)) ?? fitting[0];
  }

  /** Finds the line of a heading, or of a block's id. */
  private lineOf(anchor: string, path: string): number | null {
    const lines = this.text(path).split("\n");
    const heading = lettersOf(fold(anchor));
    const isHeading = (line: string) => line.startsWith("#") && lettersOf(fold(line)) === heading;
    const isBlock = (line: string) => fold(line).trimEnd().endsWith(fold(anchor));
    return lines.findIndex(isHeading) + 1 || lines.findIndex(isBlock) + 1 || null;
  }
}

function fold(name: string): string {
  return name.normalize().toLowerCase();
}
