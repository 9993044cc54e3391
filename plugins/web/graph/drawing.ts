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

/** A graph to draw. Each link is two neighbouring numbers, which are indexes into `nodes`. */
export interface Figure {
  nodes: { id: string; label: string; degree: number }[];
  links: number[];
  causal: number[];
}

/** CSS colours. */
export interface Palette {
  background: string;
  link: string;
  causal: string;
  predicted: string;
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

export function radiusOf(degree: number): number {
  return 2.5 + Math.sqrt(degree) * 0.9;
}

/** A whole graph in five draw calls, however large it is: one for its nodes, four for lines. */
export class Drawing extends Group {
  readonly positions: Float32Array;
  private readonly places: BufferAttribute;
  private readonly tints: BufferAttribute;
  private readonly dots: Points<BufferGeometry, ShaderMaterial>;
  private readonly links: LineSegments<BufferGeometry, LineBasicMaterial>;
  private readonly causal: LineSegments<BufferGeometry, LineBasicMaterial>;
  private readonly picked: LineSegments<BufferGeometry, LineBasicMaterial>;
  private readonly dashes = new LineSegments(
    new BufferGeometry(),
    new LineDashedMaterial({ dashSize: 4, gapSize: 4 }),
  );
  private predicted: number[] = [];

  constructor(readonly figure: Figure) {
    super();
    const { nodes, links, causal } = figure;
    this.positions = new Float32Array(3 * nodes.length).fill(NaN);
    this.places = new BufferAttribute(this.positions, 3);
    this.tints = new BufferAttribute(new Float32Array(3 * nodes.length), 3);
    const radii = Float32Array.from(nodes, (node) => radiusOf(node.degree));
    this.dots = new Points(
      this.geometry()
        .setAttribute("tint", this.tints)
        .setAttribute("radius", new BufferAttribute(radii, 1)),
      new ShaderMaterial({ ...DOT, uniforms: { pixels: { value: 1 } } }),
    );
    this.links = this.lines(interleaved(links));
    this.causal = this.lines(causal);
    this.picked = new LineSegments(this.pickedGeometry([]), new LineBasicMaterial());
    this.add(this.links, this.causal, this.picked, this.dashes, this.dots);
    for (const part of this.children) part.frustumCulled = false;
    for (const { material } of [this.links, this.causal, this.picked, this.dashes]) {
      material.depthTest = material.depthWrite = false;
    }
  }

  /** Sends `positions` to the graphics card. It must be called after they change. */
  moved(): void {
    this.places.needsUpdate = true;
    this.picked.geometry.getAttribute("position").needsUpdate = true;
    const ends = this.dashes.geometry.getAttribute("position");
    if (!ends) return;
    this.predicted.forEach((node, end) => {
      ends.array.set(this.positions.subarray(3 * node, 3 * node + 3), 3 * end);
    });
    ends.needsUpdate = true;
    this.dashes.geometry.dispose(); // The next line replaces one of its buffers.
    this.dashes.computeLineDistances();
  }

  predict(pairs: number[]): void {
    this.predicted = pairs;
    const ends = new BufferAttribute(new Float32Array(3 * pairs.length), 3);
    this.dashes.geometry.dispose();
    this.dashes.geometry.setAttribute("position", ends);
    this.moved();
  }

  /** Colours the graph. With `lit`, all other nodes fade. The links in `pairs` stand out. */
  paint(colours: string[], palette: Palette, lit: Set<number> | null, pairs: number[]): void {
    const [background, colour] = [new Color(palette.background), new Color()];
    const fade = (css: string, share: number) =>
      colour.set(css).convertLinearToSRGB().lerp(background, share).convertSRGBToLinear();
    background.convertLinearToSRGB();
    colours.forEach((css, node) => {
      fade(css, lit && !lit.has(node) ? FADED : 0).toArray(this.tints.array, 3 * node);
    });
    this.tints.needsUpdate = true;
    const isDense = this.figure.links.length > 4000;
    this.links.material.color.copy(fade(palette.link, lit ? 0.9 : isDense ? 0.75 : 0.55));
    this.causal.material.color.copy(fade(palette.causal, lit ? FADED : 0));
    this.picked.material.color.set(palette.link);
    this.dashes.material.color.set(palette.predicted);
    this.picked.geometry.dispose();
    this.picked.geometry = this.pickedGeometry(pairs);
  }

  /** Sets up a frame. `pixels` is the size on screen of one unit at a distance of one unit. */
  prepare(pixels: number, linkShare: number): void {
    this.dots.material.uniforms.pixels = { value: pixels };
    this.links.geometry.setDrawRange(0, 2 * Math.ceil((this.figure.links.length / 2) * linkShare));
  }

  release(): void {
    for (const part of [this.dots, this.links, this.causal, this.picked, this.dashes]) {
      part.geometry.dispose();
      part.material.dispose();
    }
  }

  private geometry(): BufferGeometry {
    return new BufferGeometry().setAttribute("position", this.places);
  }

  /** Disposing of a geometry frees its buffers, so this short-lived one must not share `places`. */
  private pickedGeometry(pairs: number[]): BufferGeometry {
    const places = new BufferAttribute(this.positions, 3);
    return new BufferGeometry().setAttribute("position", places).setIndex(pairs);
  }

  private lines(pairs: number[]) {
    return new LineSegments(this.geometry().setIndex(pairs), new LineBasicMaterial());
  }
}

/** Reorders the links so that drawing only the first few still gives an even sample. */
function interleaved(pairs: number[]): number[] {
  const golden = (index: number) => (index * 0.6180339887) % 1;
  return Array.from({ length: pairs.length / 2 }, (_, index) => index)
    .sort((one, other) => golden(one) - golden(other))
    .flatMap((index) => pairs.slice(2 * index, 2 * index + 2));
}
