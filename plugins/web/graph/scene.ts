import { signal } from "@preact/signals";
import { PerspectiveCamera, Vector2, Vector3, WebGLRenderer } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

import { Drawing, type Style } from "./drawing";
import { type Figure, withNeighbours } from "./figure";
import type { Step } from "./forces.worker";
import { Labels } from "./labels";

const SLOW_FRAME_MS = 25;
const LEAST_LINK_SHARE = 0.03;
const EASING_MS = 120;
const IDLE_MS = 150;
const CLICK_SLOP = 5;

/** The graph in 3D. A worker lays it out, and a frame is drawn only when something has moved. */
export class GraphScene {
  readonly isSettled = signal(false);
  onPick?: (node: number | null, isDouble: boolean) => void;
  private readonly renderer: WebGLRenderer;
  private readonly controls: OrbitControls;
  private readonly labels: Labels;
  private readonly camera = new PerspectiveCamera(50, 1, 1, 100_000);
  private readonly size = new Vector2();
  private readonly resizing = new ResizeObserver(() => this.resize());
  private readonly drawing = new Drawing();
  private style?: Style;
  private worker?: Worker;
  private step: Step = { positions: new Float32Array(), alpha: 0 };
  /** The id that the camera keeps in view, or else everything, until the person takes it over. */
  private following?: string | null;
  private hovered: number | null = null;
  /** The share of plain links that is drawn during motion. It falls until frames are quick enough. */
  private linkShare = 1;
  private frame = 0;
  private lastFrameAt = 0;
  private idleTimer?: ReturnType<typeof setTimeout>;

  /** The constructor throws where the browser has no WebGL. */
  constructor(
    private readonly canvas: HTMLCanvasElement,
    labelLayer: HTMLElement,
  ) {
    // Antialiasing is costly, and dense screens do not need it. `alpha` lets the page show through.
    this.renderer = new WebGLRenderer({ canvas, antialias: false, alpha: true });
    // Parts are drawn in the order of adding. Sorting would measure nodes that have no place yet.
    this.renderer.sortObjects = false;
    this.labels = new Labels(labelLayer, this.drawing, this.camera, this.size);
    this.camera.position.z = 400;
    this.controls = new OrbitControls(this.camera, canvas);
    Object.assign(this.controls, { zoomToCursor: true, minDistance: 20, maxDistance: 40_000 });
    this.controls.addEventListener("change", () => this.requestFrame());
    this.controls.addEventListener("start", () => this.steer());
    this.resizing.observe(canvas);
    this.listenToPointer();
  }

  show(figure: Figure): void {
    this.drawing.show(figure);
    this.hovered = null;

    this.worker?.terminate();
    this.step = { positions: this.drawing.positions, alpha: this.step.alpha };
    this.worker = new Worker("forces.worker.js", { type: "module" });
    this.worker.onmessage = ({ data }: MessageEvent<Step>) => {
      this.step = data;
      this.isSettled.value = !data.alpha;
      this.requestFrame();
    };
    this.worker.postMessage({ ...this.step, links: figure.links });
    this.isSettled.value = false;
  }

  setStyle(style: Style): void {
    // WebGL cannot read a style sheet, so the canvas works out each of the theme's colours.
    this.drawing.paint((this.style = style), (name) => {
      this.canvas.style.color = `var(--${name})`;
      return getComputedStyle(this.canvas).color;
    });
    this.requestFrame();
  }

  follow(id?: string): void {
    this.following = id;
    this.requestFrame();
  }

  /** Hands the camera to the person, for a move that a key makes. */
  steer(): OrbitControls {
    this.following = null;
    return this.controls;
  }

  close(): void {
    this.worker?.terminate();
    this.resizing.disconnect();
    cancelAnimationFrame(this.frame);
    clearTimeout(this.idleTimer);
    this.controls.dispose();
    this.renderer.dispose();
    this.renderer.forceContextLoss(); // This frees every buffer, and a browser allows few contexts.
  }

  private listenToPointer(): void {
    const { canvas } = this;
    const under = (e: MouseEvent) => this.labels.nodeAt(e.offsetX, e.offsetY);
    const hover = (node: number | null) => {
      if (node === this.hovered) return;
      this.hovered = node;
      canvas.style.cursor = node === null ? "" : "pointer";
      this.showLabels();
    };
    const pressed = new Vector2();
    canvas.onpointerdown = (event) => pressed.set(event.x, event.y);
    canvas.onpointermove = (event) => hover(event.buttons ? null : under(event));
    canvas.onpointerleave = () => hover(null);
    canvas.onclick = (event) => {
      if (pressed.distanceTo(event) < CLICK_SLOP) this.onPick?.(under(event), event.detail > 1);
    };
  }

  private resize(): void {
    this.size.set(this.canvas.clientWidth || 1, this.canvas.clientHeight || 1);
    this.renderer.setDrawingBufferSize(this.size.x, this.size.y, Math.min(devicePixelRatio, 2));
    this.camera.aspect = this.size.x / this.size.y;
    this.camera.updateProjectionMatrix();
    this.draw(this.linkShare);
    this.requestFrame();
  }

  private requestFrame(): void {
    this.frame ||= requestAnimationFrame((now) => this.advance(now));
  }

  private advance(now: number): void {
    const elapsed = this.lastFrameAt ? now - this.lastFrameAt : 16;
    [this.frame, this.lastFrameAt] = [0, now];
    const change = elapsed > SLOW_FRAME_MS ? 0.85 : 1.02;
    this.linkShare = Math.min(1, Math.max(LEAST_LINK_SHARE, this.linkShare * change));

    const isStill = matchMedia("(prefers-reduced-motion)").matches;
    const share = isStill ? 1 : 1 - Math.exp(-elapsed / EASING_MS);
    const areMoving = [this.drawing.move(this.step.positions, share), this.moveCamera(share)];
    this.draw(this.linkShare);
    clearTimeout(this.idleTimer);
    if (areMoving.includes(true)) this.requestFrame();
    this.idleTimer = setTimeout(() => {
      if (this.frame || this.step.alpha) return;
      this.lastFrameAt = 0;
      if (this.linkShare < 1) this.draw(1);
    }, IDLE_MS);
  }

  private moveCamera(share: number): boolean {
    const { following, camera, controls, drawing } = this;
    if (following === null) return false;
    const node = drawing.nodes.findIndex(({ id }) => id === following);
    const nodes = node < 0 ? [...drawing.nodes.keys()] : withNeighbours(drawing.pairs, node);
    const point = new Vector3();
    const centre = new Vector3();
    if (node >= 0) centre.fromArray(drawing.positions, 3 * node);
    const reaches = Float32Array.from(nodes, (node) =>
      point.fromArray(drawing.positions, 3 * node).distanceTo(centre),
    ).sort();
    const reach = reaches[Math.floor(0.97 * reaches.length)] ?? NaN;
    if (Number.isNaN(reach)) return false;
    const wanted = (2.5 * Math.max(reach, 90)) / Math.min(1, camera.aspect);
    const offset = point.subVectors(camera.position, controls.target);
    const distance = offset.length();
    const error = Math.abs(wanted - distance) + controls.target.distanceTo(centre);
    if (error < wanted / 200) return false;
    offset.setLength(distance + share * (wanted - distance));
    camera.position.addVectors(controls.target.lerp(centre, share), offset);
    camera.lookAt(controls.target);
    return true;
  }

  private draw(linkShare: number): void {
    this.drawing.prepare(this.labels.pixels * this.renderer.getPixelRatio(), linkShare);
    this.renderer.render(this.drawing, this.camera);
    this.showLabels();
  }

  private showLabels(): void {
    const { hovered, drawing } = this;
    const wanted = this.style?.lit ?? drawing.nodes.keys();
    const first = hovered === null ? [] : [hovered];
    this.labels.show([...first, ...wanted], [hovered, this.style?.selected ?? null]);
  }
}
