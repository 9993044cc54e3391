import type { MarkdownPostProcessorContext } from "obsidian";

const FIELD = /(^|\s)>>(\p{L}[^\s:>]*):/u;
const QUOTED_FIELD = /^(\s*)(\p{L}[^\s:>]*):/u;

/** Shows `>>key:` as a key. At the start of a line, Markdown has made a nested quote of it. */
export function showFields(element: HTMLElement, context: MarkdownPostProcessorContext): void {
  const section = context.getSectionInfo(element);
  const source = section?.text
    .split("\n")
    .slice(section.lineStart, section.lineEnd + 1)
    .join("\n");
  for (const inner of element.querySelectorAll("blockquote > blockquote:only-child")) {
    const keyed = textsIn(inner).filter((node) => {
      const key = QUOTED_FIELD.exec(node.data)?.[2];
      return key && (source ?? `>>${key}:`).includes(`>>${key}:`);
    });
    for (const node of keyed) markKey(node, QUOTED_FIELD);
    if (keyed.length) inner.parentElement?.replaceWith(...inner.childNodes);
  }
  for (let node of textsIn(element)) {
    while (!node.parentElement?.closest("blockquote") && FIELD.test(node.data))
      node = markKey(node, FIELD);
  }
}

/** Replaces the key in a text node with a styled element, and returns the text after it. */
function markKey(node: Text, pattern: RegExp): Text {
  const found = pattern.exec(node.data) as RegExpExecArray;
  const written = node.splitText(found.index + (found[1]?.length ?? 0));
  const rest = written.splitText(found[0].trimStart().length);
  written.replaceWith(createSpan({ cls: "lp-key", text: found[2] }));
  return rest;
}

function textsIn(root: Element): Text[] {
  const walker = root.ownerDocument.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const found: Text[] = [];
  while (walker.nextNode()) found.push(walker.currentNode as Text);
  return found.filter((node) => !node.parentElement?.closest("code, pre, .math"));
}
