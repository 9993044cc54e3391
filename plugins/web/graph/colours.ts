/** Groups the graph's nodes and chooses their colours. */
import { useEffect, useState } from "preact/hooks";

import type { Result } from "../../shared/api";
import type { Palette } from "./drawing";

export type WholeGraph = Result<"graph">;
export type Grouping = "folder" | "type";

export interface Group {
  name: string;
  colour: string;
  nodes: number[];
}

const GOLDEN_ANGLE = 137.5; // With this step between hues, any number of them stay apart.
const NEUTRAL = "hsl(230, 8%, 58%)";

/** Groups the nodes by folder or by type, with the largest group first. */
export function groupsOf({ nodes }: WholeGraph, by: Grouping): Group[] {
  const members = new Map<string | null, number[]>();
  nodes.forEach(([, , type, folder], node) => {
    const name = by === "type" ? type : folder;
    if (!members.get(name)?.push(node)) members.set(name, [node]);
  });
  return [...members]
    .sort(([, one], [, other]) => other.length - one.length)
    .map(([name, nodes], rank) => ({
      name: name === null ? (by === "type" ? "No type" : "No note") : name || "Top level",
      colour: name === null ? NEUTRAL : `hsl(${(245 + rank * GOLDEN_ANGLE) % 360}, 62%, 56%)`,
      nodes,
    }));
}

export function neighboursOf({ links }: WholeGraph, node: number): number[] {
  const found = [];
  for (let end = links.indexOf(node); end >= 0; end = links.indexOf(node, end + 1)) {
    found.push(links[end ^ 1] ?? node);
  }
  return found.sort((one, other) => one - other);
}

/** Gives the theme's colours as plain values, since WebGL cannot read a style sheet. */
export function usePalette(): Palette {
  const [palette, setPalette] = useState(readPalette);
  useEffect(() => {
    const listening = new AbortController();
    const update = () => setPalette(readPalette());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", update, listening);
    addEventListener("themechange", update, listening);
    return () => listening.abort();
  }, []);
  return palette;
}

function readPalette(): Palette {
  const probe = document.body.appendChild(document.createElement("i"));
  const read = (name: string) => {
    probe.style.color = `var(--${name})`;
    return getComputedStyle(probe).color;
  };
  const palette = {
    background: read("ground"),
    link: read("muted"),
    causal: read("accent"),
    predicted: read("orange"),
  };
  probe.remove();
  return palette;
}
