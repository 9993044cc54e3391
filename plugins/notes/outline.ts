/** Splits a Logseq page into its blocks. */

export interface Block {
  /** The width of its indentation. The text before the first bullet has the depth -1. */
  depth: number;
  /** The index of its first line in the page. */
  start: number;
  /** Its lines, without the bullet and the indentation. */
  lines: string[];
  /** The properties that Logseq keeps for itself and does not show, such as `id`. */
  hidden: Record<string, string>;
}

const BULLET = /^([ \t]*)-(?:[ \t\u00a0]+|$)|^(?=#{1,6} )/;
const HIDDEN_PROPERTY =
  /^\s*(id|collapsed|heading|background-color|filters|(?:created|updated)-at|todo|doing|now|later|done|(?:card-|query-|hl-|ls-|logseq\.)[\w.-]+)::(?:\s(.*))?$/i;
const OPENS_VERBATIM = /^\s*(?:```(?!.*```)|#\+BEGIN_)/i;
const CLOSES_VERBATIM = /^\s*(?:```\s*$|#\+END_)/i;

export function blocksOf(page: string): Block[] {
  let block: Block = { depth: -1, start: 0, lines: [], hidden: {} };
  const blocks = [block];
  let isVerbatim = false;
  let isInLogbook = false;
  for (const [index, written] of page.split("\n").entries()) {
    const bullet = BULLET.exec(written);
    const depth = bullet?.[1]?.length ?? 0;
    let line: string;
    // Inside a fence, only a bullet that is no deeper than the fence's own block is a real one.
    if (bullet && !(isVerbatim && depth > block.depth)) {
      blocks.push((block = { depth, start: index, lines: [], hidden: {} }));
      isVerbatim = isInLogbook = false;
      line = written.slice(bullet[0].length);
    } else {
      line = written.slice(Math.min(block.depth < 0 ? 0 : block.depth + 2, written.search(/\S|$/)));
    }
    const property = isVerbatim ? null : HIDDEN_PROPERTY.exec(line);
    if (property) block.hidden[property[1]?.toLowerCase() ?? ""] = property[2]?.trim() ?? "";
    isInLogbook ||= !isVerbatim && line.trim() === ":LOGBOOK:";
    // A hidden line becomes a blank one, so that the others keep their numbers.
    block.lines.push(property || isInLogbook ? "" : line);
    if (line.trim() === ":END:") isInLogbook = false;
    isVerbatim = isVerbatim ? !CLOSES_VERBATIM.test(line) : OPENS_VERBATIM.test(line);
  }
  return blocks;
}
