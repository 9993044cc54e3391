/** Draws an Obsidian canvas (jsoncanvas.org): its cards in their places, and the lines between. */
import type { CanvasData, CanvasNodeData as Card } from "obsidian/canvas";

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
  for (const { fromNode, toNode, label } of edges) {
    const [from, to] = [boxes.get(fromNode), boxes.get(toNode)];
    if (from && to) board.append(lineBetween(from, to, label ?? ""));
  }
  for (const card of nodes) {
    const className = card.type === "group" ? "canvas-group" : "canvas-card";
    const drawn = element("div", { className, tabIndex: 0 }, fromHtml(cardHtml(card, toHtml)));
    board.append(placed(drawn, boxOf(card)));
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

function placed(drawn: HTMLElement, box: Box): HTMLElement {
  Object.assign(drawn.style, pixels(box));
  return drawn;
}

/** The line runs from centre to centre, and the cards cover its ends. */
function lineBetween(from: Box, to: Box, label: string): HTMLElement {
  const [x, y] = [from.left + from.width / 2, from.top + from.height / 2];
  const [across, down] = [to.left + to.width / 2 - x, to.top + to.height / 2 - y];
  const angle = Math.atan2(down, across);
  const caption = element("span", {}, label);
  caption.style.rotate = `${-angle}rad`;
  const line = element("div", { className: "canvas-line" }, caption);
  line.style.rotate = `${angle}rad`;
  return placed(line, { left: x, top: y, width: Math.hypot(across, down), height: 0 });
}
