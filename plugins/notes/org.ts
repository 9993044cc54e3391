/** Rewrites a Logseq page in Org syntax as Logseq's Markdown. Every line keeps its number. */

const HEADLINE = /^(\*+)(?:\s+(.*))?$/;
const PROPERTY = /^\s*(?:#\+(?!BEGIN_|END_)|:)([\w.-]+):\s+(.*)$/i;
const DRAWER_EDGE = /^\s*:(?:PROPERTIES|END):\s*$/i;
const OPENS_VERBATIM = /^\s*#\+BEGIN_(?:SRC|EXAMPLE|QUERY|EXPORT)/i;
const TABLE_RULE = /^\s*\|[-+]+\|?\s*$/;
const LINK = String.raw`\[\[([^[\]]+)\](?:\[([^[\]]+)\])?\]`;
const EMPHASIS = String.raw`(?<![^\s('"{*])([*/_+~=])(?!\s)(.{1,500}?)(?<!\s)\3(?![^\s.,;:!?'")}*-])`;
const INLINE = new RegExp(`${LINK}|${EMPHASIS}`, "g");
const MARKS: Record<string, string> = { "*": "**", "/": "*", _: "*", "+": "~~" };

export function orgAsMarkdown(page: string): string {
  let indent = "";
  let isVerbatim = false;
  let isInLogbook = false;
  const lines = page.split("\n").map((line) => {
    const headline = isVerbatim ? null : HEADLINE.exec(line);
    const text = headline ? (headline[2] ?? "") : line;
    const tabs = "\t".repeat(Math.min((headline?.[1]?.length ?? 1) - 1, 100));
    const prefix = headline ? `${tabs}- ` : indent;
    if (headline) indent = `${tabs}  `;
    if (isVerbatim || isInLogbook || OPENS_VERBATIM.test(text) || text.trim() === ":LOGBOOK:") {
      isInLogbook = !isVerbatim && !OPENS_VERBATIM.test(text) && text.trim() !== ":END:";
      isVerbatim = isVerbatim ? !/^\s*#\+END_/i.test(text) : OPENS_VERBATIM.test(text);
      return prefix + text;
    }
    return prefix + convertLine(text);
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
