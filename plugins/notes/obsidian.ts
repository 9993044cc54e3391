/** The syntax that Obsidian adds to Markdown: wikilinks, embeds, tags and comments. */
import type MarkdownIt from "markdown-it";

import { addBlock, addInline, embedHtml, escape, findLine, lineText, linkHtml } from "./rules";

const WIKILINK = /(!?)\[\[((?:[^[\]\n]|\[[^[\]\n]*\])+)\]\]/y;
const TAG = /(?<!\S)#(?!\d+(?![\p{L}\p{N}_/-]))([\p{L}\p{M}\p{N}\p{Extended_Pictographic}_/-]+)/uy;
const INLINE_COMMENT = /%%[^]*?%%/y;
const OPEN_COMMENT = /^%%(?!.*%%)/;

export function obsidianSyntax(md: MarkdownIt): void {
  addInline(md, "wikilink", WIKILINK, ([, bang, inside = ""]) => {
    const [written = "", ...labels] = inside.split(/\\?\|/);
    const [target, label] = [written.trim(), labels.join("|").trim()];
    if (bang) return embedHtml(target, label);
    return linkHtml(target, label || target.split("#").filter(Boolean).join(" › "));
  });
  addInline(md, "tag", TAG, ([written, tag = ""]) => tagHtml(tag, written));
  addInline(md, "comment", INLINE_COMMENT, () => "");
  addBlock(md, "comment", OPEN_COMMENT, (state, _, line, end) => {
    const last = findLine(state, line, end, (text) => text.includes("%%"));
    if (last === end) return end;
    // Whatever follows the comment on its last line is parsed as a line of its own.
    const length = lineText(state, last).indexOf("%%") + 2;
    state.bMarks[last] = (state.bMarks[last] ?? 0) + (state.tShift[last] ?? 0) + length;
    state.tShift[last] = 0;
    return last;
  });
}

export function tagHtml(tag: string, label = tag): string {
  return `<a class="tag" data-tag="${escape(tag)}">${escape(label)}</a>`;
}
