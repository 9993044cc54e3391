/** Reads a pack's entities and their why-chains, from the columns that its seal covers. */
import { formatKey } from "../shared/text";
import { ROLES } from "../shared/vocabulary";
import type { Pack } from "./pack";

const ORIGINS = "laplasd_origins";
const ALIAS = /(?<=\[\[).+?(?=\]\](?:,|$))|(?<=^|, )(?!\[\[)[^,]+/g; // One with a comma is in brackets.

export interface Step {
  /** How the link reads from the entity that has this step, such as "because". */
  words: string;
  to: Entity;
}

export interface Entity {
  label: string;
  /** Its label, and then its aliases. */
  names: string[];
  type: string;
  /** The path of its note, if the pack has that. */
  path?: string;
  fields: [string, unknown][];
  reasons: Step[];
  /** What supersedes or contradicts it. */
  against: Step[];
}

/** Lists the entities, those with the most reasons first. */
export function entitiesOf(pack: Pack): Entity[] {
  const found = new Map<string, Entity>();
  const named = (written = "") => {
    const label = unescapeText(written);
    const blank = { label, names: [label], type: "", fields: [], reasons: [], against: [] };
    const entity: Entity = found.get(written) ?? blank;
    found.set(written, entity);
    return entity;
  };
  const origins = pack.covers(ORIGINS) ? pack.texts(ORIGINS, ["id", "origin"]) : [];
  const paths = new Map(origins.map(([id, origin]) => [id, origin]));
  const rows = pack.texts("entities", ["id", "label", "type", "fields_json"]);
  for (const [id, label, type, json] of rows) {
    const own = JSON.parse(json || "{}") ?? {};
    Object.assign(named(label), { type, fields: Object.entries(own), path: paths.get(id) });
    named(label).names.push(...(unescapeText(String(own.aka ?? "")).match(ALIAS) ?? []));
  }
  for (const [from, name, to] of pack.texts("edges", ["src", "role", "dst"])) {
    const [source, target] = [named(from), named(to)];
    const role = ROLES.find((each) => each.name === name);
    if (!role) continue;
    const [result, reason] = role.reason === "target" ? [source, target] : [target, source];
    const [onResult, onReason] = [formatKey(role.keyOnResult), formatKey(role.keyOnReason)];
    (role.reason ? result.reasons : result.against).push({ words: onResult, to: reason });
    if (!role.reason || name === "supersedes") reason.against.push({ words: onReason, to: result });
  }
  return [...found.values()].sort((a, b) => b.reasons.length - a.reasons.length);
}

/** Walks an entity's reasons depth first. An entity that is met again is not expanded again. */
export function chainOf(root: Entity): (Step & { depth: number })[] {
  const steps: (Step & { depth: number })[] = [];
  const seen = new Set([root]);
  const below = (entity: Entity, depth: number) =>
    entity.reasons.map((step) => ({ ...step, depth })).reverse();
  for (let waiting = below(root, 0), step; (step = waiting.pop());) {
    steps.push(step);
    if (!seen.has(step.to)) waiting.push(...below(step.to, step.depth + 1));
    seen.add(step.to);
  }
  return steps;
}

/** In a pack's labels and values, `&#N;` stands for the character with that decimal code. */
export function unescapeText(text: string): string {
  return text.replace(/&#(\d{1,6});/g, (_, code: string) => String.fromCodePoint(Number(code)));
}

/** In a pack's keys, `UXXXX_` stands for the character with that hexadecimal code. */
export function unescapeKey(key: string): string {
  return key.replace(/U([0-9A-F]{4,5}|10[0-9A-F]{4})_/g, (_, code: string) =>
    String.fromCodePoint(parseInt(code, 16)),
  );
}
