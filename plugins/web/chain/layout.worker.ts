/** A worker that places the boxes and arrows of a why-chain, using dagre. */
import { Graph, layout, type Point } from "@dagrejs/dagre";

import { BOX } from "./figure";

export interface LayoutRequest {
  boxes: number;
  /** The indexes of each arrow's two boxes, and the width of its caption. */
  arrows: [number, number, number][];
}

export interface Layout {
  width: number;
  height: number;
  centres: Point[];
  arrows: { points: Point[]; caption: Point }[];
}

const MARGIN = 24;

onmessage = ({ data }: MessageEvent<LayoutRequest>) => {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ nodesep: 20, ranksep: 34, marginx: MARGIN, marginy: MARGIN });
  const names = Array.from({ length: data.boxes }, (_, index) => `${index}`);
  for (const name of names) graph.setNode(name, { ...BOX });
  const edges = data.arrows.map(([from, to, width], index) => {
    const edge = { v: `${from}`, w: `${to}`, name: `${index}` };
    graph.setEdge(edge, { width, height: 18, labelpos: "c" });
    return edge;
  });
  layout(graph);
  const centre = ({ x, y }: Point) => ({ x, y });
  const done: Layout = {
    width: graph.graph().width,
    height: graph.graph().height,
    centres: names.map((name) => centre(graph.node(name))),
    arrows: edges.map((e) => ({ points: graph.edge(e).points, caption: centre(graph.edge(e)) })),
  };
  postMessage(done);
};
