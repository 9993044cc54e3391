/** Rewrites a Logseq page in Org syntax as Logseq's Markdown. Every line keeps its number. */

const MAX_LEVEL = 100;
const HEADLINE = /^(\*+)(?:\s+(.*))?$/;
const PROPERTY = /^\s*(?:#\+(?!BEGIN_|END_)|:)([\w.-]+):\s+(.*)$/i;
const DRAWER_EDGE = /^\s*:(?:PROPERTIES|END):\s*$/i;
// The first and last lines of the parts that are the same in both syntaxes.
const VERBATIM: [start: RegExp, end: RegExp][] = [
  [/^\s*#\+BEGIN_(?:SRC|EXAMPLE|QUERY|EXPORT)/i, /^\s*#\+END_/i],
  [/^\s*:LOGBOOK:/, /^\s*:END:/],
];
const TABLE_RULE = /^\s*\|[-+]+\|?\s*$/;
const LINK = String.raw`\[\[([^[\]]+)\](?:\[([^[\]]+)\])?\]`;
const EMPHASIS = String.raw`(?<![^\s('"{*])([*/_+~=])(?!\s)(.{1,500}?)(?<!\s)\3(?![^\s.,;:!?'")}*-])`;
const INLINE = new RegExp(`${LINK}|${EMPHASIS}`, "g");
const MARKS: Record<string, string> = { "*": "**", "/": "*", _: "*", "+": "~~" };

export function orgAsMarkdown(page: string): string {
  let indent = "";
  // Org often indents a whole body under its headline. This is by how much, once that is known.
  let bodyIndent: number | undefined;
  let verbatimEnd: RegExp | undefined;
  const lines = page.split("\n").map((line) => {
    const headline = verbatimEnd ? null : HEADLINE.exec(line);
    let prefix = indent;
    let text = headline?.[2] ?? "";
    if (headline) {
      const tabs = "\t".repeat(Math.min((headline[1]?.length ?? 1) - 1, MAX_LEVEL));
      [prefix, indent, bodyIndent] = [`${tabs}- `, `${tabs}  `, undefined];
    } else if (line.trim()) {
      const own = line.length - line.trimStart().length;
      if (!line.trimStart().startsWith(":")) bodyIndent ??= own;
      text = line.slice(Math.min(own, bodyIndent ?? own));
    }
    const wasVerbatim = verbatimEnd;
    if (!verbatimEnd) verbatimEnd = VERBATIM.find(([start]) => start.test(text))?.[1];
    else if (verbatimEnd.test(text)) verbatimEnd = undefined;
    return prefix + (wasVerbatim || verbatimEnd ? text : convertLine(text));
  });
  return lines.join("\n");
}

function convertLine(line: string): string {
  const property = PROPERTY.exec(line);
  if (property) return `${property[1]?.toLowerCase()}:: ${convertInline(property[2] ?? "")}`;
  if (DRAWER_EDGE.test(line)) return "";
  if (TABLE_RULE.test(line)) return line.replaceAll("+", "|");
  // A dash would begin a new block in Markdown, while in Org it begins an item of a plain list.
  return convertInline(line).replace(/^(\s*)- /, "$1+ ");
}

function convertInline(text: string): string {
  return text.replace(INLINE, (_, target?: string, label?: string, mark = "", inner = "") => {
    if (target) return convertLink(target, label);
    const markdown = MARKS[mark as string];
    return markdown ? markdown + convertInline(inner as string) + markdown : `\`${inner}\``;
  });
}

function convertLink(target: string, label?: string): string {
  if (/\.(png|jpe?g|gif|svg|webp)$/i.test(target)) return `![${label ?? ""}](${target})`;
  if (/^(https?|mailto):/.test(target)) return `[${label ?? target}](<${target}>)`;
  return label ? `[${label}]([[${target}]])` : `[[${target}]]`;
}
