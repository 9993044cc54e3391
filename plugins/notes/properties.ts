/** Shows a note's front matter as a list of properties. */
import type MarkdownIt from "markdown-it";
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";

import { tagHtml } from "./obsidian";
import { escape } from "./rules";

export const FRONT_MATTER = /^---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/;

const HOLDS_LINK = /\[\[.{1,1000}\]\]|^\[[^[\]]*\]\(\S+\)$|^https?:\/\/\S+$/;

/** `yaml` is the text between the two `---` lines. If it is no YAML mapping, it shows as code. */
export function propertiesHtml(yaml: string, md: MarkdownIt): string {
  const lineCounter = new LineCounter();
  const { contents, errors } = parseDocument(yaml, { lineCounter, uniqueKeys: false });
  if (!yaml.trim()) return "";
  if (errors.length || !isMap(contents)) return `<pre data-line="1">${escape(yaml)}</pre>`;

  const source = (node: unknown) =>
    isNode(node) && node.range ? yaml.slice(node.range[0], node.range[1]).trim() : "";

  function valueHtml(node: unknown, isTag: boolean): string {
    // YAML reads an unquoted [[link]] as a list within a list, but its writer meant a link.
    if (isSeq(node) && !/^\[\[[^[\]]+\]\]$/.test(source(node)))
      return node.items
        .map((item) => `<span class="item">${valueHtml(item, isTag)}</span>`)
        .join(" ");
    const text = isScalar(node) && typeof node.value === "string" ? node.value : source(node);
    if (HOLDS_LINK.test(text)) return md.renderInline(text);
    return isTag && text ? tagHtml(text.replace(/^#/, "")) : escape(text);
  }

  const rows = contents.items.map(({ key, value }) => {
    const name = isScalar(key) ? String(key.value) : source(key);
    const line = lineCounter.linePos(key?.range[0] ?? 0).line + 1;
    const cells = `<span class="key">${escape(name)}</span> <span>${valueHtml(value, /^tags?$/i.test(name))}</span>`;
    return `<div class="property" data-line="${line}">${cells}</div>`;
  });
  return `<div class="properties">${rows.join("")}</div>`;
}
