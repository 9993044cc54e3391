import {
  BufferAttribute,
  BufferGeometry,
  Color,
  Group,
  LineBasicMaterial,
  LineDashedMaterial,
  LineSegments,
  Points,
  ShaderMaterial,
} from "three";

import type { Figure } from "./figure";

export interface Style {
  /** Each node's CSS colour. */
  colours: string[];
  selected: number | null;
  /** The nodes to highlight. Those that most deserve a label come first. */
  lit: number[] | null;
  predicted: number[];
}

const FADED = 0.85; // This is how far a node that is not highlighted blends into the background.
const DOT = {
  vertexShader: `
    attribute float radius;
    attribute vec3 tint;
    uniform float pixels;
    varying vec3 colour;
    void main() {
      vec4 seen = modelViewMatrix * vec4(position, 1.0);
      gl_Position = projectionMatrix * seen;
      gl_PointSize = clamp(2.0 * radius * pixels / -seen.z, 2.5, 64.0);
      colour = tint;
    }`,
  fragmentShader: `
    varying vec3 colour;
    void main() {
      vec2 offset = 2.0 * gl_PointCoord - 1.0;
      float reach = dot(offset, offset);
      if (reach > 1.0) discard;
      gl_FragColor = vec4(colour * (1.0 - 0.25 * reach * reach), 1.0);
      #include <colorspace_fragment>
    }`,
};

/** A whole graph in five draw calls, however large it is: one for its nodes, four for lines. */
export class Drawing extends Group {
  nodes: Figure["nodes"] = [];
  pairs: Figure["links"] = [];
  positions = new Float32Array();
  private readonly dots = new Points(
    new BufferGeometry(),
    new ShaderMaterial({ ...DOT, uniforms: { pixels: { value: 1 } } }),
  );
  private readonly links = lines();
  private readonly causal = lines();
  private readonly picked = lines();
  private readonly dashes = lines(new LineDashedMaterial({ dashSize: 4, gapSize: 4 }));
  private readonly predicted = new BufferGeometry();

  constructor() {
    super();
    this.add(this.links, this.causal, this.picked, this.dashes, this.dots);
    for (const part of this.children) part.frustumCulled = false;
    this.show({ nodes: [], links: [], causal: [], total: 0 });
  }

  /** Shows another graph. Nodes that were in the previous one start from where they are. */
  show({ nodes, links, causal }: Figure): void {
    const before = this.positions;
    const known = new Map(this.nodes.map(({ id }, n) => [id, before.subarray(3 * n, 3 * n + 3)]));
    [this.nodes, this.pairs] = [nodes, links];
    this.positions = new Float32Array(3 * nodes.length).fill(NaN);
    nodes.forEach(({ id }, node) => this.positions.set(known.get(id) ?? [], 3 * node));
    const places = new BufferAttribute(this.positions, 3);
    for (const { geometry } of [this.dots, this.links, this.causal, this.picked]) {
      geometry.dispose();
      geometry.setAttribute("position", places);
    }
    const radii = Float32Array.from(nodes, (node) => node.radius);
    this.dots.geometry.setAttribute("radius", new BufferAttribute(radii, 1));
    this.dots.geometry.setAttribute("tint", new BufferAttribute(this.positions.slice().fill(0), 3));
    this.links.geometry.setIndex(interleaved(links));
    this.causal.geometry.setIndex(causal);
    this.picked.geometry.setIndex([]);
    this.predicted.setAttribute("position", places).setIndex([]);
  }

  /** Moves each node a share of the way to its goal, and tells whether any had far to go. */
  move(goal: Float32Array, share: number): boolean {
    let furthest = 0;
    this.positions.forEach((now, index) => {
      const wanted = goal[index] ?? now;
      this.positions[index] = Number.isNaN(now) ? wanted : now + share * (wanted - now);
      furthest = Math.max(furthest, Math.abs(wanted - now) || 0);
    });
    this.dots.geometry.getAttribute("position").needsUpdate = true;
    // Dashes are measured along each line, so these lines cannot share their ends.
    this.dashes.geometry.dispose();
    this.dashes.geometry = this.predicted.toNonIndexed();
    this.dashes.computeLineDistances();
    return furthest > 0.2;
  }

  /** Colours the graph. With `lit`, all other nodes fade. The selected node's links stand out. */
  paint({ colours, selected, lit, predicted }: Style, themed: (name: string) => string): void {
    const background = new Color(themed("ground")).convertLinearToSRGB();
    const fade = (css: string, share: number) =>
      new Color(css).convertLinearToSRGB().lerp(background, share).convertSRGBToLinear();
    const [tints, bright] = [this.dots.geometry.getAttribute("tint"), new Set(lit)];
    colours.forEach((css, node) => {
      fade(css, lit && !bright.has(node) ? FADED : 0).toArray(tints.array, 3 * node);
    });
    tints.needsUpdate = true;
    const isDense = (this.links.geometry.index?.count ?? 0) > 4000;
    this.links.material.color = fade(themed("muted"), lit ? 0.9 : isDense ? 0.75 : 0.55);
    this.causal.material.color = fade(themed("accent"), lit ? FADED : 0);
    this.picked.material.color.set(themed("muted"));
    this.dashes.material.color.set(themed("orange"));
    const spokes = selected === null ? [] : (lit ?? []).flatMap((node) => [selected, node]);
    this.picked.geometry.setIndex(spokes);
    this.predicted.setIndex(predicted);
  }

  /** Sets up a frame. `pixels` is the size on screen of one unit at a distance of one unit. */
  prepare(pixels: number, linkShare: number): void {
    const { geometry } = this.links;
    this.dots.material.uniforms.pixels = { value: pixels };
    geometry.setDrawRange(0, 2 * Math.ceil(((geometry.index?.count ?? 0) / 2) * linkShare));
  }
}

function lines(material = new LineBasicMaterial()) {
  material.depthTest = material.depthWrite = false;
  return new LineSegments(new BufferGeometry(), material);
}

/** Reorders the links so that drawing only the first few still gives an even sample. */
function interleaved(pairs: number[]): number[] {
  const golden = (index: number) => (index * 0.6180339887) % 1;
  return Array.from({ length: pairs.length / 2 }, (_, index) => index)
    .sort((one, other) => golden(one) - golden(other))
    .flatMap((index) => pairs.slice(2 * index, 2 * index + 2));
}
