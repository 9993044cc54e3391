/** Small helpers for building and searching a rendered note. */

/** Makes an element. Strings among the children become text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function all(root: ParentNode, selector: string): HTMLElement[] {
  return [...root.querySelectorAll<HTMLElement>(selector)];
}

/** Gives the style that has each of some lengths in pixels. */
export function pixels(lengths: Record<string, number>): Record<string, string> {
  return Object.fromEntries(Object.entries(lengths).map(([name, each]) => [name, `${each}px`]));
}

/** Removes what `pattern` matches from a text node, and returns the match. */
export function cut(node: Node | null | undefined, pattern: RegExp): RegExpExecArray | null {
  if (!(node instanceof Text)) return null;
  const match = pattern.exec(node.data);
  if (match) node.deleteData(match.index, match[0].length);
  return match;
}

/** Finds the innermost block that holds a line, or else the last one that begins before it. */
export function blockAtLine(root: ParentNode, line: number): HTMLElement | undefined {
  const firstLine = (block?: HTMLElement) => Number(block?.dataset.line ?? 0);
  let best: HTMLElement | undefined;
  for (const block of all(root, "[data-line]")) {
    if (firstLine(block) <= line && firstLine(block) >= firstLine(best)) best = block;
  }
  return best;
}
