/** The syntax that Logseq adds to Markdown: the outline, properties, references and macros. */
import type { default as MarkdownIt, StateBlock, StateCore } from "markdown-it";

import { type Block, blocksOf } from "./outline";
import { addBlock, addInline, embedHtml, escape, findLine, linkHtml, pushProperty } from "./rules";

const MAX_DEPTH = 50;

// A page's name may hold single brackets, and references to other pages.
const NAME = String.raw`(?:[^[\]\n]|\[[^[\]\n]*\]|\[\[[^[\]\n]*\]\])+`;
const PAGE_REFERENCE = new RegExp(String.raw`(#?)\[\[(${NAME})\]\]`, "y");
const LABELLED_REFERENCE = new RegExp(String.raw`\[([^[\]\n]*)\]\(\[\[(${NAME})\]\]\)`, "y");
const TAG = /(?<![^\s,"])#(?![+[])([^\s#,;!?"()[\]，。]*[^\s#,;!?"'()[\].:，。])/y;
const IMAGE = /!\[([^[\]\n]*)\]\(((?:[^()\n"]|\([^()\n]*\))+)\)(?:\{:([^{}\n]*)\})?/y;
const MACRO = /\{\{\{?([\w-]+)(?![\w-])([^{}\n]*)\}\}\}?/y;
const HIGHLIGHT = /\^\^([^^\n]+)\^\^/y;
const PRIORITY = /\[#([ABC])\]/y;
const BLOCK_REFERENCE = /\(\([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\)\)/gi;
const SYMBOL = /\\([A-Za-z]{2,})(?:\{\})?/y; // Such as `\alpha`, mostly under its name in HTML.
const HICCUP = /^\[:[a-z][^]*/y;

const PROPERTY = /^([^\s:>`[][^\s:`]*)::(?:\s+(.*))?$/;
const PLANNING = /^(SCHEDULED|DEADLINE): <([^<>]*)>/;
const ENCLOSURE = /^#\+BEGIN_(\w+)\s*(\S*)/i;
const VERBATIM_ENCLOSURES = ["src", "example", "query", "export"];
const LISTS_OF_PAGES = ["alias", "tags"];

export function logseqSyntax(md: MarkdownIt): void {
  const inline = (text = "") => md.renderInline(text.trim());
  addInline(md, "labelled", LABELLED_REFERENCE, ([, label, name = ""]) =>
    linkHtml(name.trim(), label || name),
  );
  addInline(md, "page", PAGE_REFERENCE, ([, hash, name = ""]) =>
    linkHtml(name.trim(), hash + name.replace(/\[\[|\]\]/g, ""), hash && "tag"),
  );
  addInline(md, "tag", TAG, ([written, name = ""]) => linkHtml(name, written, "tag"));
  addInline(md, "picture", IMAGE, ([, label = "", source = "", size = ""]) => {
    const width = /width (\d+)/.exec(size)?.[1];
    return `<img src="${escape(source.trim())}" alt="${escape(width ? `${label}|${width}` : label)}">`;
  });
  addInline(md, "macro", MACRO, ([written, name, argument = ""]) => {
    const embedded = /^\[\[(.+)\]\]$|^(\(\(.+\)\))$/.exec(argument.trim());
    if (name === "embed" && embedded) return embedHtml(embedded[1] ?? embedded[2] ?? "");
    if (name === "cloze" || /^\s*https?:\/\/\S+\s*$/.test(argument)) return inline(argument);
    return `<code>${escape(written)}</code>`;
  });
  addInline(md, "highlight", HIGHLIGHT, ([, text]) => `<mark>${inline(text)}</mark>`);
  addInline(md, "priority", PRIORITY, ([, level]) => `<span class="marker">#${level}</span>`);
  addInline(md, "symbol", SYMBOL, ([written, name]) =>
    escape(md.utils.unescapeAll(`&${name};`).replace(/.+;$/, written)),
  );
  addInline(md, "hiccup", HICCUP, ([written]) => `<code>${escape(written)}</code>`);
  // No inline rule is tried at a round bracket. The link gets its block's text in render.ts.
  md.renderer.rules.text = (tokens, index) =>
    escape(tokens[index]?.content ?? "").replace(BLOCK_REFERENCE, (written) =>
      linkHtml(written, "", "block-reference"),
    );

  addBlock(md, "property", PROPERTY, (state, [, key = "", value = ""], line) => {
    const isList = LISTS_OF_PAGES.includes(key.toLowerCase());
    return pushProperty(state, key, isList ? asReferences(value) : value, line);
  });
  addBlock(md, "planning", PLANNING, (state, [, key = "", date = ""], line) =>
    pushProperty(state, key.toLowerCase(), date, line),
  );
  addBlock(md, "enclosure", ENCLOSURE, parseEnclosure);
  md.disable("code"); // Indentation means nesting in an outline, and never code.
  md.core.ruler.before("inline", "outline", parseOutline);
  md.core.ruler.at("block", (state) => {
    if (!state.inlineMode) return;
    const token = Object.assign(new state.Token("inline", "", 0), { content: state.src });
    state.tokens.push(Object.assign(token, { children: [] }));
  });
}

/** Turns `a, b` into `[[a]], [[b]]`, which is how Logseq reads aliases and tags. */
function asReferences(value: string): string {
  if (/\[\[|#/.test(value)) return value;
  const names = value.split(",").map((name) => name.trim());
  return names.flatMap((name) => (name ? [`[[${name}]]`] : [])).join(", ");
}

/** Parses `#+BEGIN_KIND` up to `#+END_KIND` as code, a quote or a callout. */
function parseEnclosure(state: StateBlock, match: RegExpExecArray, line: number, end: number) {
  const kind = match[1]?.toLowerCase() ?? "";
  const last = findLine(state, line, end, (text) => text.toLowerCase().startsWith(`#+end_${kind}`));
  const after = Math.min(last + 1, end);
  if (VERBATIM_ENCLOSURES.includes(kind)) {
    const content = state.getLines(line + 1, last, state.sCount[line] ?? 0, true);
    Object.assign(state.push("fence", "code", 0), { content, info: match[2], map: [line, after] });
  } else if (kind !== "comment") {
    const opening = state.push("blockquote_open", "blockquote", 1);
    opening.map = [line, after];
    if (!["quote", "center", "verse"].includes(kind)) opening.attrSet("data-callout", kind);
    const { lineMax } = state;
    state.lineMax = last;
    state.md.block.tokenize(state, line + 1, last);
    state.lineMax = lineMax;
    state.push("blockquote_close", "blockquote", -1);
  }
  return after;
}

/** Parses each block on its own, as Logseq does, and nests the results in lists. */
function parseOutline(state: StateCore): void {
  if (state.inlineMode) return;
  const html = (content: string) =>
    state.tokens.push(Object.assign(new state.Token("html_block", "", 0), { content }));
  const [preamble, ...blocks] = blocksOf(state.src);
  const openDepths: number[] = [];
  if (preamble) parseBlock(state, preamble);
  for (const block of blocks) {
    while (openDepths.length > 1 && block.depth <= (openDepths.at(-2) ?? 0)) {
      html("</li></ul>");
      openDepths.pop();
    }
    const isChild = block.depth > (openDepths.at(-1) ?? -1) && openDepths.length < MAX_DEPTH;
    if (isChild) openDepths.push(block.depth);
    else openDepths[openDepths.length - 1] = block.depth;
    html(isChild ? '<ul class="outline">' : "</li>");
    const kind = block.hidden["logseq.order-list-type"] === "number" ? "numbered" : "";
    html(`<li class="${kind}" data-block="${escape(block.hidden.id?.toLowerCase() ?? "")}">`);
    const opening = new state.Token("block_open", "div", 1);
    opening.attrSet("class", /^[t\d]/.test(block.hidden.heading ?? "") ? "block heading" : "block");
    opening.attrSet("data-tint", block.hidden["background-color"] ?? "");
    opening.map = [block.start, block.start + block.lines.length];
    state.tokens.push(opening);
    parseBlock(state, block);
    html("</div>");
  }
  html("</li></ul>".repeat(openDepths.length));
}

function parseBlock({ md, env, tokens }: StateCore, { lines, start }: Block): void {
  const parsed: typeof tokens = [];
  md.block.parse(lines.join("\n"), md, env, parsed);
  for (const token of parsed) {
    token.map &&= [token.map[0] + start, token.map[1] + start];
    tokens.push(token);
  }
}
