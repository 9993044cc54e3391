/** Formats numbers, times, names and short quotes for display. */
import type { Entity, Span } from "./api";

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString()} ${count === 1 ? noun : plural}`;
}

export function formatTime(time: string): string {
  return new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

/** Gives only the time of day for today, and only the date for any other day. */
export function formatTimeBriefly(time: string): string {
  const moment = new Date(time);
  const isToday = moment.toDateString() === new Date().toDateString();
  return moment.toLocaleString([], isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
}

/** Writes a field's value on one line, with each link as its label. */
export function formatValue(value: unknown): string {
  if (Array.isArray(value)) return value.map(formatValue).join(", ");
  if (typeof value === "object" && value) return JSON.stringify(value);
  return String(value ?? "").replace(/\[\[(?:[^[\]|]*\|)?([^[\]]*)\]\]/g, "$1");
}

/** Writes a property's key as words: `superseded-by` becomes "superseded by". */
export function formatKey(key: string): string {
  return key.replace(/[-_]/g, " ");
}

const RECORD_NAME = /^(?:(?:adr|rfc|[a-z]{1,2}ep)[-_ ]?\d|0\d{2,}(?:[-_][a-z]|$))/i;

/**
 * Chooses what to call an entity. Most notes go by their file's name. A record such as
 * `0004-use-postgres` goes by its heading, since its file's name is made for sorting.
 */
export function displayName({ label, title, type }: Pick<Entity, "label" | "title" | "type">) {
  const isRecord = RECORD_NAME.test(label) || (type === "decision" && /^\S*[-_]\S*$/.test(label));
  return title && isRecord ? title : label;
}

const TOGGLE = "\ue000"; // A private-use character, which stands where a highlight begins or ends.
// Each pattern of Markdown, and what remains of it in a quote.
const MARKUP: [RegExp, string][] = [
  [/^[ \t]*@@.*$|^[ \t|:-]*---[ \t|:-]*$/gm, ""], // A think's fence, or a rule.
  [/\s*:(?:LOGBOOK|PROPERTIES):[^]*?(?::END:|$)/g, ""], // Logseq's drawers, and its bookkeeping.
  [/(?:^|\s+)(?:-\s+)?(?:id|collapsed|heading|logseq\.[\w.-]+|card-[\w-]+):: \S*/g, ""],
  [/^[ \t>]*```.*\n?/gm, ""], // A code fence.
  [/(?<=\S) +>>(?=[\p{L}\ue000][^\s:]*:)/gu, " · "], // A field within a line.
  [/(?<=[\p{L}\ue000])::(?= )/gu, ":"],
  [/(?:SCHEDULED|DEADLINE): <([^<>]*)>/g, "$1"],
  [/\n[ \t>]*[-*+] +(?:\[.\] +)?/g, "\n• "],
  [/^[ \t>]*(?:(?:[-*+]|\d+\.) +)?(?:\[.\] +|#{1,6} +|\[![^\]\n]*\][+-]? *|\| )?/gm, ""],
  [/ \|$/gm, "."], // The end of a table's row.
  [/!\[\[[^[\]]*\.(?!md\b)\w{2,4}\b[^[\]]*\]\]|\[\^[\w-]+\]:?/g, ""], // An attachment or a footnote.
  [/\{\{embed ([^{}]*)\}\}/g, "$1"],
  [/!?\[([^[\]]*)\]\((?:[^()\n]|\([^()\n]*\)|\(\([^()\n]*\)\))*\)(?:\{:[^{}]*\})?/g, "$1"],
  [/(?<![[\]\w])\[([^[\]]+)\]\[[^[\]]*\]/g, "$1"], // A link by reference.
  [/\(\([\da-f\ue000-]{36,}\)\)/g, "(a block)"],
  [/!?\[\[[^[\]|]*\|/g, ""], // A wikilink's target, where it has a label.
  [/!?\[\[|\]\]|\*\*|~~|==(?=\S)|(?<=\S)==|\^\^| \^[\w-]+$/gm, ""],
];

/** Splits a quote into runs of text, without its Markdown and with its highlights kept. */
export function plainPieces(markdown: string, highlights: Span[] = []) {
  const marked = splitAt(markdown, highlights).join(TOGGLE);
  let isMarked = false;
  return marked.split(/`+([^`\n]+)`+/).flatMap((run, index) => {
    const isCode = index % 2 === 1;
    const parts = (isCode ? run : withoutMarkup(run, index === 0)).split(TOGGLE);
    const pieces = parts.map((text, at) => {
      if (at) isMarked = !isMarked;
      return { text, isCode, isMarked };
    });
    return pieces.filter(({ text }) => text);
  });
}

export function plainText(markdown: string): string {
  return plainPieces(markdown).reduce((all, { text }) => all + text, "");
}

/** Gives what two quotes of the same words have in common. */
export function lettersOf(quote: string): string {
  return plainText(quote).replace(/[^\p{L}\p{N}]/gu, "");
}

function withoutMarkup(run: string, beginsLine: boolean): string {
  // A guard character keeps the middle of a line from being taken for the start of one.
  let text = beginsLine ? run : `\0${run}`;
  for (const [pattern, replacement] of MARKUP) {
    text = text.replace(pattern, (whole: string, kept: unknown) => {
      const result = replacement === "$1" ? String(kept) : replacement;
      // If the dropped text held one end of a highlight, that end has to stay.
      const dropped = whole.split(TOGGLE).length - result.split(TOGGLE).length;
      return dropped % 2 ? result + TOGGLE : result;
    });
  }
  return beginsLine ? text : text.slice(1);
}

/** Cuts a text at both ends of each span, so that the parts at odd indexes are the spans. */
export function splitAt(text: string, spans: Span[]): string[] {
  const characters = [...text];
  const cuts = [0, ...spans.flat(), characters.length];
  return cuts.slice(1).map((end, index) => characters.slice(cuts[index], end).join(""));
}
