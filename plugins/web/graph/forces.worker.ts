/** A worker that lays out the whole graph by simulating forces, and reports every step. */
import { forceLink, forceManyBody, forceSimulation, forceX, forceY, forceZ } from "d3-force-3d";

/** A run begins from the last step of the one before, and reports each of its own. */
export interface Step {
  /** Three coordinates for each node. They are NaN for a node that has no place yet. */
  positions: Float32Array;
  /** How much the nodes still move, as d3 measures it. It is 0 at the last step. */
  alpha: number;
}

const STEPS = 120;
const FINAL_ALPHA = 0.01;
const GRAVITY = 0.05; // It keeps unconnected notes from drifting out of sight.

onmessage = ({ data: { positions, links, alpha } }: MessageEvent<Step & { links: number[] }>) => {
  const nodes = Array.from({ length: positions.length / 3 }, (_, index) => {
    const [x = NaN, y = NaN, z = NaN] = positions.subarray(3 * index, 3 * index + 3);
    return { x, y, z };
  });
  const pairs = Array.from({ length: links.length / 2 }, (_, index) => {
    const [source = 0, target = 0] = links.slice(2 * index, 2 * index + 2);
    return { source, target };
  });
  // A few new notes nudge the picture; they do not shake it up.
  const newShare = nodes.filter(({ x }) => Number.isNaN(x)).length / (nodes.length || 1);
  const simulation = forceSimulation(nodes, 3)
    .stop()
    .alpha(Math.min(1, Math.max(alpha, 0.05 + 2 * newShare)))
    .alphaDecay(1 - FINAL_ALPHA ** (1 / STEPS))
    .force("link", forceLink(pairs))
    .force("charge", forceManyBody().strength(-60).theta(1.5))
    .force("x", forceX().strength(GRAVITY))
    .force("y", forceY().strength(GRAVITY))
    .force("z", forceZ().strength(GRAVITY));
  do {
    alpha = simulation.tick().alpha() < FINAL_ALPHA ? 0 : simulation.alpha();
    nodes.forEach(({ x, y, z }, index) => positions.set([x, y, z], 3 * index));
    postMessage({ positions, alpha } satisfies Step);
  } while (alpha);
};
