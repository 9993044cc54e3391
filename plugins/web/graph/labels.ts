import { type PerspectiveCamera, Vector3 } from "three";

import type { Drawing } from "./drawing";

const MAX_LABELS = 28;
const CANDIDATES = 300;
const LABEL = { height: 20, perCharacter: 7.5, longest: 200 };
const REACH = 6; // The pointer picks a node from this many pixels beyond its edge.

/** Projects nodes to the screen, to find the one under the pointer and to label a few of them. */
export class Labels {
  private readonly spans = Array.from({ length: MAX_LABELS }, () => document.createElement("span"));
  private readonly point = new Vector3();

  constructor(
    layer: HTMLElement,
    private readonly drawing: Drawing,
    private readonly camera: PerspectiveCamera,
    private readonly size: { x: number; y: number },
  ) {
    layer.append(...this.spans);
  }

  /** The size on screen of one unit at a distance of one unit. */
  get pixels(): number {
    return this.size.y / (2 * Math.tan((this.camera.fov * Math.PI) / 360));
  }

  nodeAt(x: number, y: number): number | null {
    let [nearest, least]: [number | null, number] = [null, REACH];
    for (let node = 0; node < this.drawing.nodes.length; node++) {
      const spot = this.spot(node);
      const gap = spot ? Math.hypot(spot.x - x, spot.y - y) - spot.radius : Infinity;
      if (gap < least) [nearest, least] = [node, gap];
    }
    return nearest;
  }

  /** Names the first of `wanted` that are in sight and do not overlap. */
  show(wanted: Iterable<number>, strong: (number | null)[]): void {
    const taken: Record<"x" | "y" | "width", number>[] = [];
    let tries = 0;
    for (const node of wanted) {
      const [spot, span] = [this.spot(node), this.spans[taken.length]];
      if (!spot) continue;
      if (!span || ++tries > CANDIDATES) break;
      const label = this.drawing.nodes[node]?.name ?? "";
      const width = Math.min(label.length * LABEL.perCharacter, LABEL.longest) + 16;
      const isHidden = taken.some(
        (other) =>
          Math.abs(other.y - spot.y) < LABEL.height &&
          Math.abs(other.x - spot.x) < (other.width + width) / 2,
      );
      if (isHidden) continue;
      taken.push({ ...spot, width });
      if (span.textContent !== label) span.textContent = label;
      span.hidden = false;
      span.classList.toggle("strong", strong.includes(node));
      span.style.transform = `translate(${spot.x | 0}px, ${(spot.y + spot.radius) | 0}px)`;
    }
    for (const span of this.spans.slice(taken.length)) span.hidden = true;
  }

  private spot(node: number) {
    const { point, camera, size } = this;
    const { positions, nodes } = this.drawing;
    const depth = -point.fromArray(positions, 3 * node).applyMatrix4(camera.matrixWorldInverse).z;
    const { x, y } = point.applyMatrix4(camera.projectionMatrix);
    if (!(depth > 0 && Math.abs(x) < 1 && Math.abs(y) < 1)) return null;
    const radius = Math.min(32, ((nodes[node]?.radius ?? 0) * this.pixels) / depth);
    return { x: ((x + 1) * size.x) / 2, y: ((1 - y) * size.y) / 2, radius };
  }
}
