/**
 * Turns a note's text into HTML, which is not yet safe to show: see sanitize.ts.
 *
 * Each block carries the first and last of its lines in `data-line` and `data-last-line`.
 */
import { tex } from "@mdit/plugin-tex";
import highlighter from "highlight.js/lib/common";
import MarkdownIt from "markdown-it";
import footnote from "markdown-it-footnote";
import mark from "markdown-it-mark";
import temml from "temml";

import { extensionOf } from "../shared/files";
import type { Flavor, Note } from "./library";
import { logseqSyntax } from "./logseq";
import { obsidianSyntax } from "./obsidian";
import { orgAsMarkdown } from "./org";
import { FRONT_MATTER, propertiesHtml } from "./properties";
import { addBlock, addInline, escape, pushProperty } from "./rules";

const MAX_COLOURED_LENGTH = 20_000;
const MIN_WRAPPED_LINE = 50;
const LMD_FIELD = /^>>(\p{L}[^\s:>]*):(.*)/u;
const INLINE_FIELD = /(?<=\s)>>(\p{L}[^\s:>]*):/uy;
const THINK = /^@@(?:(\p{L}+)(\s+\w+=.*)?)?\s*$/u;

const PARSERS: Record<Flavor, MarkdownIt> = {
  obsidian: newParser().use(obsidianSyntax),
  logseq: newParser().use(logseqSyntax),
};

export function noteHtml({ path, text, flavor, line_breaks }: Omit<Note, "resolve">): string {
  if (extensionOf(path) === "org") return PARSERS.logseq.render(orgAsMarkdown(text));
  const md = PARSERS[flavor];
  const [header, yaml] = FRONT_MATTER.exec(text) ?? [""];
  // Blank lines take the header's place, so that the body's lines keep their numbers.
  const body = header.replace(/.+/g, "") + text.slice(header.length);
  return (yaml ? propertiesHtml(yaml, md) : "") + md.render(body, { line_breaks });
}

export function inlineHtml({ text, flavor }: Note): string {
  return PARSERS[flavor].renderInline(text);
}

function newParser(): MarkdownIt {
  const md = new MarkdownIt({ html: true, linkify: true, breaks: true });
  md.linkify.set({ fuzzyLink: false }); // Otherwise a file name such as `setup.py` is a link.
  md.use(footnote).use(mark).use(tex, { render: mathHtml });
  addInline(md, "formula", /\$\$([^$]+)\$\$/y, ([, formula = ""]) => mathHtml(formula, true));
  addBlock(md, "field", LMD_FIELD, (state, [, key = "", value = ""], line) =>
    pushProperty(state, key, value, line),
  );
  addInline(md, "field", INLINE_FIELD, ([, key = ""]) => `<span class="key">${escape(key)}</span>`);
  addBlock(md, "think", THINK, (state, [, type, written = ""], line) => {
    const about = [...written.matchAll(/\b(on|due|status|by)=(?:"([^"]*)"|(\S+))/g)];
    const words = about.map(([, key, quoted, bare]) => `${key} ${quoted ?? bare}`);
    return type ? pushProperty(state, type, words.join(" · "), line) : line + 1;
  });
  md.core.ruler.push("line numbers", ({ tokens }) => {
    for (const token of tokens) {
      if (!token.map || token.type === "inline") continue;
      token.attrSet("data-line", `${token.map[0] + 1}`);
      token.attrSet("data-last-line", `${token.map[1]}`);
    }
  });
  md.core.ruler.push("reflow", ({ tokens, env }) => {
    const joined = tokens.filter(({ content }) => !(env.line_breaks ?? !isHardWrapped(content)));
    for (const child of joined.flatMap(({ children }) => children ?? []))
      if (child.type === "softbreak") Object.assign(child, { type: "text", content: " " });
  });
  md.renderer.rules.fence = (tokens, index, _options, _env, renderer) => {
    const token = tokens[index];
    const language = token?.info.trim().split(/\s/)[0]?.toLowerCase() ?? "";
    const code = codeHtml(token?.content ?? "", language);
    if (language === "mermaid") token?.attrSet("data-diagram", "");
    return `<pre${token ? renderer.renderAttrs(token) : ""}><code>${code}</code></pre>`;
  };
  return md;
}

/** Where no app's settings say more, a paragraph that is wrapped at a fixed column is reflowed. */
function isHardWrapped(paragraph: string): boolean {
  const fullLines = paragraph.split("\n").slice(0, -1);
  return (
    fullLines.every((line) => line.length >= MIN_WRAPPED_LINE) && /[^.!?:]\n\p{Ll}/u.test(paragraph)
  );
}

function codeHtml(code: string, language: string): string {
  if (code.length > MAX_COLOURED_LENGTH || !highlighter.getLanguage(language)) return escape(code);
  return highlighter.highlight(code, { language, ignoreIllegals: true }).value;
}

function mathHtml(formula: string, displayMode: boolean): string {
  try {
    return temml.renderToString(formula, { displayMode, throwOnError: true });
  } catch {
    return `<code>${escape(formula)}</code>`;
  }
}
