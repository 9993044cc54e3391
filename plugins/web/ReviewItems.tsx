/** What the cards of the Review page say: all that a verdict on an item will change. */
import { diffArrays } from "diff";

import type { Item } from "../shared/api";
import { useHost } from "../shared/host";
import { counted, formatKey } from "../shared/text";
import { useDisputes } from "../shared/views/Disputes";
import { Message } from "../shared/views/parts";
import { verdictsOn } from "../shared/views/Questions";
import { PageLink } from "./parts";
import { Card } from "./Queue";

const LINE_CLASSES: Record<string, string> = { "+": "added", "-": "removed", "@": "fold" };
// The names of a file, or removed lines with those that replace them, or any one line.
const DIFF_PART = /--- (.*)\n\+\+\+ (.*)\n(?![ +])|((?:-.*\n)+)((?:\+.*\n)+)|[^\n]*\n/g;
const MAX_CHANGED_WORDS = 500; // beyond which a passage is simply another one
const WORDS = new Intl.Segmenter([], { granularity: "word" });
const wordsOf = (text: string) => Array.from(WORDS.segment(text), (each) => each.segment);

/** Gives an item's card. A conflict has one for each of its disputes. */
export function ItemCards({ item }: { item: Item }) {
  const host = useHost();
  const { kind, detail, diff, paths } = item;
  const copy = kind === "conflict" ? item.item.slice("conflict:".length) : undefined;
  const { questions, failure } = useDisputes(copy);
  const title = [<Kind kind={kind} />, " ", item.title];
  if (copy && !failure)
    return questions.map((each, n, { length }) => (
      <Card key={each.id} title={[title, length > 1 && ` (${n + 1} of ${length})`]} {...each} />
    ));

  const body = (
    <>
      <p dir="auto">
        <Message text={detail ?? ""} />
      </p>
      {diff && <Diff text={diff} />}
      {paths.length > 0 && !item.path && (
        <pre class="lines files" tabIndex={0}>
          <div class="fold">{counted(paths.length, "file")}</div>
          <div>{paths.join("\n")}</div>
        </pre>
      )}
      <Links {...item} />
    </>
  );
  return <Card title={title} body={body} choices={verdictsOn(item, host)} />;
}

export function Kind({ kind }: { kind: string }) {
  return <span class={`kind ${kind}`}>{formatKey(kind)}</span>;
}

export function Links(item: Pick<Item, "entities" | "path"> & Partial<Item>) {
  const { entities, path, line } = item;
  const targets = path && !entities.length ? [{ path, line, label: path }] : entities;
  return (
    <p class="links">
      {targets.map((each) => (
        <PageLink to={each} />
      ))}
    </p>
  );
}

function fileHeading(from: string, to: string): string {
  if (from === "/dev/null") return `${to}, a new file`;
  return from === to ? to : `${from}, ${to === "/dev/null" ? "deleted" : `moved to ${to}`}`;
}

/** Shows a diff, and marks the words in which replaced lines differ. */
export function Diff({ text }: { text: string }) {
  const parts = [...`${text}\n`.matchAll(DIFF_PART)].map(([line, from, to, before, after]) => {
    if (from && to) return <div class="fold">{fileHeading(from, to)}</div>;
    const shown = line.replace(/^@@ -\S+ \+(\d+).*/, "line $1");
    if (!before || !after) return <div class={LINE_CLASSES[line.charAt(0)]}>{shown}</div>;
    const words = diffArrays(wordsOf(before), wordsOf(after), { maxEditLength: MAX_CHANGED_WORDS });
    const side = (own: "added" | "removed", whole: string) => (
      <div class={own}>
        {words?.map(({ value, ...is }) => {
          const text = value.join("");
          if (is[own]) return /^[+-]$/.test(text) ? text : <mark>{text}</mark>;
          return is.added || is.removed ? "" : text;
        }) ?? whole}
      </div>
    );
    return [side("removed", before), side("added", after)];
  });
  return <pre class="lines">{parts}</pre>;
}
