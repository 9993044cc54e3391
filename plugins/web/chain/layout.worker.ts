/** A worker that places the boxes and arrows of a why-chain, using dagre. */
import { Graph, layout, type Point } from "@dagrejs/dagre";

import { BOX, type Figure } from "./figure";

export type Layout = ReturnType<typeof laidOut>;

const MARGIN = 24;

function laidOut(figure: Figure) {
  // Dagre writes each position into the object that it is given.
  const boxes = figure.boxes.map((box) => ({ box, ...BOX, x: 0, y: 0 }));
  const arrows = figure.arrows.map((arrow) => {
    const caption = { width: Math.min(7 * arrow.caption.length, 140) + 12, height: 18 };
    return { ...arrow, ...caption, labelpos: "c", x: 0, y: 0, points: [] as Point[] };
  });
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ nodesep: 20, ranksep: 34, marginx: MARGIN, marginy: MARGIN });
  // It keeps nodes in a plain object, where a bare name such as "constructor" is taken.
  for (const each of boxes) graph.setNode(`#${each.box.id}`, each);
  arrows.forEach((each, index) => graph.setEdge(`#${each.from}`, `#${each.to}`, each, `${index}`));
  layout(graph);
  const { width, height } = graph.graph() as typeof BOX;
  return { subject: figure.subject, boxes, arrows, width, height };
}

onmessage = ({ data }: MessageEvent<Figure>) => postMessage(laidOut(data));
