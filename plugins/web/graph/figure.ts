/** The whole graph as it is drawn, and the ways to pick out some of its nodes. */
import type { Result } from "../../shared/api";
import { displayName } from "../../shared/text";

export type Figure = ReturnType<typeof figureOf>;

const GOLDEN_ANGLE = 137.5; // With this step between hues, any number of them stay apart.
const NEUTRAL = "hsl(230, 8%, 58%)";

/** Each link is two neighbouring numbers, which are indexes into `nodes`. */
export function figureOf({ nodes, titles, links, causal, total }: Result<"graph">) {
  const named = nodes.map(([id, label, type, folder, degree], node) => {
    const title = titles[node] ?? label;
    const name = displayName({ label, type, title });
    return { id, name, names: [label, title], type, folder, radius: 2.5 + degree ** 0.5 * 0.9 };
  });
  return { nodes: named, links, causal, total };
}

/** Groups the nodes by folder or by type, with the largest group first. */
export function groupsOf({ nodes }: Figure, by: "folder" | "type") {
  return [...Map.groupBy(nodes.keys(), (node) => nodes[node]?.[by] ?? null)]
    .sort(([, one], [, other]) => other.length - one.length)
    .map(([name, nodes], rank) => ({
      name: name === null ? (by === "type" ? "No type" : "No note") : name || "Top level",
      colour: name === null ? NEUTRAL : `hsl(${(245 + rank * GOLDEN_ANGLE) % 360}, 62%, 56%)`,
      nodes,
    }));
}

export function withNeighbours(links: number[], node: number): number[] {
  const neighbours = links.filter((_, end) => links[end ^ 1] === node);
  return [node, ...neighbours.sort((one, other) => one - other)];
}
