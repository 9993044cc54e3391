/** Helpers for adding syntax to markdown-it, and for writing the HTML that it stands for. */
import type { default as MarkdownIt, StateBlock, StateInline } from "markdown-it";
import { escapeHtml as escape } from "markdown-it/lib/common/utils.mjs";

export { escape };

const INTERRUPTS = { alt: ["paragraph", "reference", "blockquote", "list"] };

/** Writes a link to a note. It gets its address later, when the target is resolved. */
export function linkHtml(target: string, label = target, className = ""): string {
  return `<a class="${className}" data-target="${escape(target)}">${escape(label)}</a>`;
}

/** Writes a placeholder for an embedded file. `label` may hold a size, such as `100x80`. */
export function embedHtml(target: string, label = ""): string {
  return `<span data-embed="${escape(target)}" data-label="${escape(label)}"></span>`;
}

/** Adds inline syntax. `pattern` must be sticky, and `toHtml` gives what replaces a match. */
export function addInline(
  md: MarkdownIt,
  name: string,
  pattern: RegExp,
  toHtml: (match: RegExpExecArray) => string,
): void {
  md.inline.ruler.before("escape", name, (state: StateInline, isProbing: boolean) => {
    pattern.lastIndex = state.pos;
    const match = pattern.exec(state.src);
    if (!match || pattern.lastIndex > state.posMax) return false;
    if (!isProbing) state.push("html_inline", "", 0).content = toHtml(match);
    state.pos += match[0].length;
    return true;
  });
}

/**
 * Adds block syntax that begins with a line matching `opening`, and may interrupt a paragraph.
 * `parse` pushes the tokens, and returns the number of the first line that it did not use.
 */
export function addBlock(
  md: MarkdownIt,
  name: string,
  opening: RegExp,
  parse: (state: StateBlock, match: RegExpExecArray, line: number, end: number) => number,
): void {
  const rule = (state: StateBlock, line: number, end: number, isProbing: boolean) => {
    const match = opening.exec(lineText(state, line));
    if (match && !isProbing) state.line = parse(state, match, line, end);
    return Boolean(match);
  };
  md.block.ruler.before("fence", name, rule, INTERRUPTS);
}

/** Gives the first line after `start` that `isWanted` accepts, or else `end`. */
export function findLine(
  state: StateBlock,
  start: number,
  end: number,
  isWanted: (text: string) => boolean,
): number {
  let line = start + 1;
  while (line < end && !isWanted(lineText(state, line))) line++;
  return line;
}

export function lineText(state: StateBlock, line: number): string {
  return state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line]);
}

/** Pushes the tokens of a one-line `key: value` row, whose value is inline Markdown. */
export function pushProperty(state: StateBlock, key: string, value: string, line: number): number {
  const opening = state.push("property_open", "div", 1);
  opening.attrSet("class", "property");
  opening.map = [line, line + 1];
  state.push("html_block", "", 0).content = `<span class="key">${escape(key)}</span> <span>`;
  Object.assign(state.push("inline", "", 0), { content: value.trim(), children: [] });
  state.push("html_block", "", 0).content = "</span>";
  state.push("property_close", "div", -1);
  return line + 1;
}
