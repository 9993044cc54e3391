/** Turns a why-chain into the boxes and arrows of its drawing. */
import type { Entity, Prediction, WhyChain } from "../../shared/api";
import { formatKey } from "../../shared/text";
import { ROLES } from "../../shared/vocabulary";

type Place = Pick<WhyChain["edges"][number], "path" | "line">;

export const BOX = { width: 196, height: 66 };

export interface Box extends Partial<Entity> {
  id: string;
  label: string;
  isPredicted?: boolean;
}

export interface Arrow {
  from: string;
  to: string;
  caption: string;
  /** A causal role, or `predicted`. */
  kind: string;
  /** Where the link is written. */
  place?: Place;
}

export type Figure = ReturnType<typeof figureOf>;

/** Draws the chain, what came of its subject, what opposes it, and any predicted links. */
export function figureOf(chain: WhyChain, predicted: Prediction[]) {
  const { entity } = chain;
  const boxes = new Map<string, Box>([entity, ...chain.cards].map((card) => [card.id, card]));
  const arrows = new Map<string, Arrow>();

  function join(from: Box, to: Box, kind: string, caption: string, place?: Place) {
    for (const box of [from, to]) boxes.set(box.id, { ...box, ...boxes.get(box.id) });
    const key = JSON.stringify([from.id, to.id, caption]);
    if (!arrows.has(key)) arrows.set(key, { from: from.id, to: to.id, kind, caption, place });
  }
  function cause(from: Box, to: Box, role: string, place?: Place) {
    const key = ROLES.find(({ name }) => name === role)?.keyOnReason ?? role;
    join(from, to, role, formatKey(key), place);
  }
  const named = (id: string, label = id) => ({ id, label });

  for (const edge of chain.edges) cause(named(edge.parent), named(edge.child), edge.role, edge);
  for (const edge of chain.beside) {
    const { source_label: label, source_title: title, source_status: status } = edge;
    const source = { id: edge.source, label, title: title ?? label, status };
    const target = named(edge.target, edge.target_label);
    if (edge.role === "supersedes") cause(target, source, edge.role, edge);
    else cause(source, target, edge.role, edge);
  }
  for (const { rel, direction, target_id, target_label, target_type } of entity.stubs) {
    const result = { id: target_id, label: target_label, type: target_type };
    if (direction === "child" && ROLES.some(({ name }) => name === rel)) cause(entity, result, rel);
  }
  for (const { source, target, role, confidence } of predicted) {
    if (!source || !target) continue;
    const [from, to] = [source, target].map((end) => ({ ...end, isPredicted: true })) as [Box, Box];
    join(from, to, "predicted", `${role}? ${Math.round(100 * confidence)}%`);
  }
  return { subject: entity.id, boxes: [...boxes.values()], arrows: [...arrows.values()] };
}
