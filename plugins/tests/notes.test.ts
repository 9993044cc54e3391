import assert from "node:assert/strict";
import { test } from "node:test";

import { blockAtLine } from "../notes/dom";
import { renderNote } from "../notes/render";
import { PackLibrary } from "../reader/library";

const UUID = "60ab3eb7-c1e8-47ad-8a18-770896a10c5c";

/** Renders the first of some files. Those under pages/ make a Logseq graph. */
function render(files: Record<string, string>): Promise<HTMLElement> {
  const encoded = Object.entries(files).map(([path, text]) => [path, Buffer.from(text)] as const);
  const library = new PackLibrary(new Map(encoded), []);
  return renderNote(library.open(Object.keys(files)[0] ?? ""), library);
}

function texts(root: Element, selector: string): string[] {
  return [...root.querySelectorAll(selector)].map((each) =>
    each.textContent.replace(/\s+/g, " ").trim(),
  );
}

type Case = [name: string, text: string, selector: string, expected: string[]];

const OTHER = "Intro\n\n## One\nFirst ^a1\n\n### Deeper\nx\n\n## Two\n- p\n- q\n\n^list\n";
const OBSIDIAN: Case[] = [
  ["link labels", "[[Other]] [[Other|o]] [[Other#One]]", "a", ["Other", "o", "Other › One"]],
  ["a link to no note", "[[Other]] [[Nobody]]", "a.unresolved", ["Nobody"]],
  ["a link in a table", "a|b\n-|-\n[[Other\\|o]]|2", "td a", ["o"]],
  ["a link in code", "`[[Other]]`\n```\n[[Other]]\n```", "a", []],
  ["properties", '---\nby:\n  - "[[Other]]"\nn: 07\n---\n', ".property", ["by Other", "n 07"]],
  ["an unquoted link in a property", "---\nby: [[Other]]\n---\n", ".property a", ["Other"]],
  ["front matter that is no YAML", "---\na: b: c\n---\n", "pre", ["a: b: c"]],
  ["line breaks, but not wrapping", `a\nb\n\n${"word ".repeat(14)}\nend`, "br", [""]],
  ["tags", "#a/b #12 x#y #é", ".tag", ["#a/b", "#é"]],
  ["comments", "a %%b%% c\n\n%%\nd\n\ne\n%% f", "p", ["a c", "f"]],
  ["callouts", "> [!tip]\n> a\n> > [!x]- T *i*\n> > b", ".callout-title", ["Tip", "T i"]],
  ["tasks", "- [x] a\n- [ ] b\n- c", ".task", ["a", "b"]],
  ["an embedded section", "![[Other#One]]", ".embed > div", ["OneFirstDeeperx"]],
  ["an embedded block", "![[Other#^a1]]", ".embed > div", ["First"]],
  ["an embedded list", "![[Other#^list]]", ".embed li", ["p", "q"]],
  ["a note that embeds itself", "x ![[Note]]", "a.file", ["Note"]],
  ["footnotes", "a[^1] b^[two]\n\n[^1]: one", ".footnotes li", ["one ↩︎", "two ↩︎"]],
  ["maths, but not prices", "$x^2$ costs $5 or $6", "math", ["x2"]],
  ["other boxes", "- [>] a\n- [/] b\n- [ ] c", "li:has(input[checked])", ["> a"]],
  ["an LMD field", "text\n>>because: [[Other]]", ".property", ["because Other"]],
  ["a picture on the web", "![cat](https://example.com/c.png)", "a", ["cat (example.com) ↗"]],
];
const LOGSEQ: Case[] = [
  ["nesting", "- a\n\t- b\n\t\t- c\n  - d\n- e", "li li > .block", ["b", "c", "d"]],
  [
    "properties",
    "tags:: x, y\n\n- a\n  collapsed:: true\n  k:: v",
    ".property",
    ["tags x, y", "k v"],
  ],
  ["numbers", "- a\n  logseq.order-list-type:: number\n- b", "li.numbered", ["a"]],
  ["a heading by property", "- a\n  heading:: 2\n- b\n  heading:: false", ".heading", ["a"]],
  ["a bullet in a fence", "- ```\n  - a\n  ```\n- b", "li", ["- a", "b"]],
  ["a block reference", `- see ((${UUID}))`, ".block-reference", ["Tides are low"]],
  ["a labelled reference", `- [x](((${UUID}))) [y]([[A b]])`, "a", ["x", "y"]],
  ["a block embed", `- {{embed ((${UUID}))}}`, ".embed .block", ["Tides are low", "at noon"]],
  ["a nested page name", "- [[a [[b]] c]] #[[d e]] #f.", "a", ["a b c", "#d e", "#f"]],
  ["a task", "- TODO [#A] x\n  :LOGBOOK:\n  CLOCK: y\n  :END:", ".block", ["TODO #A x"]],
  ["an admonition", "- #+BEGIN_TIP\n  a\n  #+END_TIP\n  b", ".callout p", ["a"]],
  ["a query", "- {{query [[a]]}}", "code", ["{{query [[a]]}}"]],
];

for (const [name, text, selector, expected] of OBSIDIAN) {
  test(`Obsidian: ${name}`, async () =>
    assert.deepEqual(
      texts(await render({ "Note.md": text, "Other.md": OTHER }), selector),
      expected,
    ));
}

for (const [name, text, selector, expected] of LOGSEQ) {
  test(`Logseq: ${name}`, async () => {
    const other = `- [[Tides]] are low\n  id:: ${UUID}\n\t- at noon\n`;
    const note = await render({ "pages/a.md": text, "pages/b.md": other });
    assert.deepEqual(texts(note, selector), expected);
  });
}

test("an Org page is an outline too", async () => {
  const page =
    "#+TITLE: T\n* *bold* /it/ ~c~ a/b/c\n:PROPERTIES:\n:k: v\n:END:\n** [[https://example.com][site]]";
  const note = await render({ "pages/a.org": page });
  assert.deepEqual(texts(note, "strong, em, code, .property, li li a"), [
    "title T",
    "bold",
    "it",
    "c",
    "k v",
    "site",
  ]);
});

test("an indented Org body keeps its code", async () => {
  const page =
    "*** Title\n    1. Add:\n       #+BEGIN_SRC clojure\n       [[:find *a*]]\n       #+END_SRC";
  assert.deepEqual(texts(await render({ "pages/a.org": page }), "ol pre"), ["[[:find *a*]]"]);
});

test("blocks know their lines, past the front matter and beside embeds", async () => {
  const note = await render({
    "Note.md": "---\na: 1\n---\none\n\n![[Other]]\n\n- x\n  - y\n",
    "Other.md": OTHER,
  });
  const at = (line: number) => blockAtLine(note, line)?.textContent.trim();
  assert.deepEqual([2, 4, 9].map(at), ["a 1", "one", "y"]);
});

test("a note's HTML neither runs nor loads anything", async () => {
  const note = await render({
    "Note.md":
      `<script>x()</script> <img src="//example.com/a" onerror="x()"> <iframe src="//example.com"></iframe>
      <a href="javascript:x()">a</a> <p style="color: red; position: fixed; background: url(//example.com)">b</p>
      <style>p {}</style> <svg onload="x()"><image href="//example.com"/></svg> <form><button>c</button></form>`.replace(
        /\n +/g,
        " ",
      ),
  });
  assert.deepEqual(texts(note, "script, img, iframe, style, image, form, button, [src]"), []);
  assert.doesNotMatch(note.innerHTML, /x\(\)|url\(|fixed/);
  assert.match(note.innerHTML, /color: red/);
});
