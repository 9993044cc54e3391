/** Renders a note with its links resolved and its embeds filled in from other files. */
import { kindOf, nameOf } from "../shared/files";
import { drawCanvas } from "./canvas";
import { decorate } from "./decorate";
import { all, blockAtLine, element } from "./dom";
import type { Destination, Library, Note, Query } from "./library";
import { inlineHtml, noteHtml } from "./markdown";
import { isUrl, sanitized, targetOf } from "./sanitize";

// Past these limits, an embed or a block reference shows as a plain link.
const MAX_EMBED_DEPTH = 4;
const MAX_EMBEDS = 500;
const GONE = "a block that is gone";
const NEW_TAB = { target: "_blank", rel: "noopener noreferrer" };
const SIZE = /(?:^|\|)\s*(\d+)(?:x\d+)?\s*$/;

interface Parsed {
  note: Note;
  content: ParentNode & Node;
}

/** Pictures and players are left empty, with their file in `data-file`: see `loadMedia`. */
export async function renderNote(
  note: Note,
  library: Library,
  title?: string,
): Promise<HTMLElement> {
  const root = element("div", {}, parse(note).content);
  const heading = root.querySelector<HTMLElement>(
    ":scope > h1:first-child, :scope > .properties + h1",
  );
  if (heading && heading.textContent.trim() === title) heading.hidden = true;
  await new Linker(library).link(root, note, 0);
  if (library.tick)
    for (const box of all(root, "input[data-tick]")) box.removeAttribute("disabled");
  for (const fence of all(root, "pre[data-diagram]")) await drawDiagram(fence, library);
  return root;
}

/** Renders a cell or a block in a query's result. A note that it embeds shows as a link. */
export async function renderPiece(note: Note, library: Library, isBlock: boolean) {
  const piece = element("span", {}, isBlock ? parse(note).content : sanitized(inlineHtml(note)));
  await new Linker(library).link(piece, note, MAX_EMBED_DEPTH - Number(isBlock));
  return piece;
}

/** Loads one file at a time, which leaves the browser's few connections free for other calls. */
export async function loadMedia(root: HTMLElement, library: Library): Promise<void> {
  for (const media of all(root, "[data-file]:is(img, audio, video)")) {
    if (!media.isConnected) return;
    await library.attachment(media.dataset.file ?? "").then(
      (url) => media.setAttribute("src", url),
      (error: Error) => media.replaceWith(missing(error.message)),
    );
  }
}

/** A diagram shows as a picture, in which a browser runs no script and loads nothing. */
async function drawDiagram(fence: HTMLElement, library: Library): Promise<void> {
  if (!library.diagram) return;
  const alt = fence.textContent;
  try {
    const svg = await library.diagram(alt);
    const picture = element("img", { alt, src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
    await picture.decode();
    picture.style.setProperty("--width", `${/viewBox="\S+ \S+ ([\d.]+)/.exec(svg)?.[1]}px`);
    fence.replaceChildren(picture);
  } catch (error) {
    const [cause] = (error as Error).message.split("\n");
    fence.before(element("p", { className: "refused" }, `This diagram is not drawn. ${cause}`));
  }
}

function parse(note: Note): Parsed {
  const fromHtml = (html: string) => {
    const fragment = sanitized(html);
    for (const query of note.queries ?? []) makeRoom(fragment, query);
    decorate(fragment, note.flavor);
    return fragment;
  };
  const kind = kindOf(note.path);
  if (kind === "note") return { note, content: withTicks(fromHtml(noteHtml(note)), note) };
  if (kind === "canvas") {
    const toHtml = (text: string) => noteHtml({ ...note, text });
    return { note, content: drawCanvas(note.text, toHtml, fromHtml) };
  }
  const source = element("pre", { tabIndex: 0 }, note.text);
  const [base] = note.queries ?? [];
  if (!base) return { note, content: source };
  const folded = element("details", {}, element("summary", {}, "Source"), source);
  return { note, content: element("div", {}, slotFor({ ...base, text: "" }), folded) };
}

/** Records on each task's box what a click asks for, which also holds where the task is embedded. */
function withTicks(content: DocumentFragment, { path, text }: Note): DocumentFragment {
  const lines = text.split("\n");
  for (const box of content.querySelectorAll("input")) {
    const line = Number(box.closest<HTMLElement>("[data-line]")?.dataset.line);
    const task = lines[line - 1]?.trim();
    if (task) box.dataset.tick = JSON.stringify({ path, line, task, done: !box.checked });
  }
  return content;
}

/** Puts a slot in place of a query's fence, macro or inline code. An embedded base gets one later. */
function makeRoom(content: ParentNode, query: Query): void {
  const block = blockAtLine(content, query.line ?? 0);
  const plain = (code = "") => code.replace(/[`\\\s]/g, "");
  const isWritten = (code: HTMLElement) => plain(code.textContent) === plain(query.written);
  const source = query.written
    ? block && all(block, "code").find(isWritten)
    : block?.closest("pre");
  const slot = slotFor(query);
  Object.assign(slot.dataset, source?.dataset);
  source?.replaceWith(slot);
}

function slotFor(query: Query): HTMLElement {
  const slot = element(query.inline ? "span" : "div");
  slot.dataset.query = JSON.stringify(query);
  return slot;
}

/** Resolves the links and embeds of one page, and reads each embedded note only once. */
class Linker {
  private readonly parsed = new Map<string, Promise<Parsed>>();
  private embedsLeft = MAX_EMBEDS;

  constructor(private readonly library: Library) {}

  async link(root: ParentNode, note: Note, depth: number): Promise<void> {
    // Deeper down, the lines are those of another file, so a search hit must not land on them.
    if (depth) for (const block of all(root, "[data-line]")) delete block.dataset.line;
    for (const link of all(root, "a")) this.address(link, note);
    await Promise.all([
      ...all(root, "a.block-reference").map((link) => this.quoteBlock(link, note, depth)),
      ...all(root, "[data-embed]").map(async (placeholder) =>
        placeholder.replaceWith(await this.embed(placeholder.dataset, note, depth)),
      ),
    ]);
  }

  private address(link: HTMLElement, note: Note): void {
    const href = link.getAttribute("href");
    const { tag, target = href === null ? undefined : targetOf(href) } = link.dataset;
    if (link.matches(".footnote-ref a, .footnote-backref")) return;
    if (href !== null && isUrl(href)) {
      for (const [name, value] of Object.entries(NEW_TAB)) link.setAttribute(name, value);
    } else if (tag && this.library.tagAddress) {
      link.setAttribute("href", this.library.tagAddress(tag));
    } else if (target !== undefined) {
      const destination = note.resolve(target);
      link.setAttribute("href", this.library.address(destination));
      link.classList.toggle("unresolved", !destination.path);
    }
  }

  /** Gives a block reference the first line of its block as its text. */
  private async quoteBlock(link: HTMLElement, note: Note, depth: number): Promise<void> {
    const target = link.dataset.target ?? "";
    const found = await this.excerpt(note.resolve(target), target, depth, openingOf);
    const text = found?.textContent.trim();
    link.textContent = text || (note.resolve(target).path ? "a block" : GONE);
  }

  private async embed({ embed = "", label = "" }: DOMStringMap, note: Note, depth: number) {
    const caption = label.replace(SIZE, "");
    if (/^data:image\//.test(embed)) return element("img", { src: embed, alt: caption });
    if (/^(https?:)?\/\//i.test(embed)) return remoteLink(embed, caption);
    const destination = note.resolve(embed);
    const { path } = destination;
    if (!path) return missing(embed.startsWith("((") ? GONE : nameOf(embed.split("#")[0] || embed));

    const kind = kindOf(path);
    if (kind === "img" || kind === "audio" || kind === "video") {
      const media =
        kind === "img"
          ? element(kind, { alt: caption || nameOf(path) })
          : element(kind, { controls: true });
      media.dataset.file = path;
      media.style.width = SIZE.exec(label)?.[1]?.concat("px") ?? "";
      return media;
    }
    if (kind === "base" && note.queries) {
      const [written, view] = [`![[${embed}]]`, /#(.+)/.exec(embed)?.[1]];
      return slotFor({ language: "base", text: "", path: note.path, file: path, view, written });
    }
    const href = this.library.address(destination);
    const source = element("a", { href, className: "embed-source" }, nameOf(path));
    const content = kind === "note" && (await this.excerpt(destination, embed, depth));
    if (!content) return Object.assign(source, { className: "file" });
    return element("div", { className: "embed" }, source, content);
  }

  /** Copies the part of another note that a target names. Null if it is out of reach. */
  private async excerpt(
    { path, line }: Destination,
    target: string,
    depth: number,
    narrow = (parts: Element[]) => parts,
  ): Promise<HTMLElement | null> {
    if (!path || depth >= MAX_EMBED_DEPTH || this.embedsLeft-- <= 0) return null;
    if (!this.parsed.has(path)) this.parsed.set(path, this.library.note(path).then(parse));
    const parsed = await this.parsed.get(path)?.catch(() => null);
    const parts = parsed ? narrow(partsNamed(parsed, target, line)) : [];
    if (!parsed || !parts.length) return null;
    const copy = element("div", {}, ...parts.map(standalone));
    await this.link(copy, parsed.note, depth + 1);
    return copy;
  }
}

/** Finds the block, the section under a heading, or the whole body that a target names. */
function partsNamed({ note, content }: Parsed, target: string, line: number | null): Element[] {
  const id = /^\(\((.+)\)\)$|#\^(.+)$/.exec(target.toLowerCase())?.slice(1).join("");
  if (id)
    return all(content, "[data-block]")
      .filter((block) => block.dataset.block === id)
      .slice(0, 1);
  if (note.flavor === "logseq" || !target.includes("#"))
    return [...content.children].filter((part) => !part.matches(".properties"));
  const heading = line ? blockAtLine(content, line) : undefined;
  if (!heading) return [];
  const siblings = [...(heading.parentNode?.children ?? [])];
  const rest = siblings.slice(siblings.indexOf(heading) + 1);
  const end = rest.findIndex(({ tagName }) => /^H\d$/.test(tagName) && tagName <= heading.tagName);
  return [heading, ...(end < 0 ? rest : rest.slice(0, end))];
}

function openingOf([block]: Element[]): Element[] {
  const opening = block?.querySelector(".block > :first-child");
  return opening ? [opening] : [];
}

/** Copies a part of a note. A list item gets a list of its own kind around it. */
function standalone(part: Element): Node {
  const list = part.matches("li") && part.parentElement?.cloneNode();
  if (!list) return part.cloneNode(true);
  list.appendChild(part.cloneNode(true));
  return list;
}

/** What lies on the network is only linked to, so that reading a note tells no server about it. */
function remoteLink(href: string, caption: string): HTMLElement {
  const host = /\/\/([^/?#]*)/.exec(href)?.[1] ?? href;
  const properties = { href, className: "file", ...NEW_TAB };
  return element("a", properties, caption ? `${caption} (${host}) ↗` : `${host} ↗`);
}

function missing(name: string): HTMLElement {
  return element("span", { className: "file missing", title: "Not in this vault" }, name);
}
