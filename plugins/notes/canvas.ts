/** Draws an Obsidian canvas (jsoncanvas.org): its cards in their places, and the lines between. */
import type { CanvasData, CanvasEdgeData as Edge, CanvasNodeData as Card } from "obsidian/canvas";

import { element, pixels } from "./dom";
import { embedHtml, escape } from "./rules";

type Box = Record<"left" | "top" | "width" | "height", number>;

const MARGIN = 40;

/** `fromHtml` sanitises HTML, and `toHtml` renders a card's Markdown. It throws on broken JSON. */
export function drawCanvas(
  json: string,
  toHtml: (markdown: string) => string,
  fromHtml: (html: string) => Node,
): HTMLElement {
  const { nodes = [], edges = [] } = JSON.parse(json.trim() || "{}") as Partial<CanvasData>;
  const left = Math.min(...nodes.map((card) => Number(card.x) || 0)) - MARGIN;
  const top = Math.min(...nodes.map((card) => Number(card.y) || 0)) - MARGIN;
  const boxOf = ({ x, y, width, height }: Card): Box => ({
    left: (Number(x) || 0) - left,
    top: (Number(y) || 0) - top,
    width: Number(width) || 250,
    height: Number(height) || 60,
  });

  const board = element("div", { className: "board" });
  const boxes = new Map(nodes.map((card) => [card.id, boxOf(card)]));
  for (const edge of edges) {
    const [from, to] = [boxes.get(edge.fromNode), boxes.get(edge.toNode)];
    if (from && to) board.append(lineBetween(from, to, edge));
  }
  for (const card of nodes) {
    const className = card.type === "group" ? "canvas-group" : "canvas-card";
    const drawn = element("div", { className, tabIndex: 0 }, fromHtml(cardHtml(card, toHtml)));
    board.append(placed(drawn, boxOf(card), card.color));
  }
  const extent = (far: (box: Box) => number) => Math.max(0, ...nodes.map(boxOf).map(far)) + MARGIN;
  board.style.width = `${extent((box) => box.left + box.width)}px`;
  board.style.height = `${extent((box) => box.top + box.height)}px`;
  return element("div", { className: "canvas", tabIndex: 0 }, board);
}

function cardHtml({ text, file, subpath, url, label }: Card, toHtml: (text: string) => string) {
  if (file) return embedHtml(file + (subpath ?? ""));
  return text ? toHtml(text) : url ? embedHtml(url) : escape(label ?? "");
}

/** A colour is one of six numbers, or is written in hex. */
function placed(drawn: HTMLElement, box: Box, color = ""): HTMLElement {
  Object.assign(drawn.style, pixels(box));
  if (/^#[\da-f]+$/i.test(color)) drawn.style.setProperty("--tint", color);
  drawn.dataset.tint = color;
  return drawn;
}

/** Gives the middle of a card's side. */
function anchor({ left, top, width, height }: Box, side: string) {
  const [x = 0.5, y = 0.5] = [{ left: 0, right: 1 }[side], { top: 0, bottom: 1 }[side]];
  return [left + x * width, top + y * height] as const;
}

function lineBetween(from: Box, to: Box, edge: Edge): HTMLElement {
  const [near, far] = from.left < to.left ? ["right", "left"] : ["left", "right"];
  const [left, top] = anchor(from, edge.fromSide ?? near);
  const [x, y] = anchor(to, edge.toSide ?? far);
  const angle = Math.atan2(y - top, x - left);
  const caption = element("span", {}, edge.label ?? "");
  const line = element("div", { className: "canvas-line" }, caption);
  Object.assign(line.dataset, { from: edge.fromEnd ?? "none", to: edge.toEnd ?? "arrow" });
  [line.style.rotate, caption.style.rotate] = [`${angle}rad`, `${-angle}rad`];
  return placed(line, { left, top, width: Math.hypot(x - left, y - top), height: 0 }, edge.color);
}
