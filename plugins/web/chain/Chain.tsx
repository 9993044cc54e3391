import type { Point } from "@dagrejs/dagre";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

import { pixels } from "../../notes/dom";
import type { WhyChain } from "../../shared/api";
import { useKept, useQuery } from "../../shared/hooks";
import { displayName } from "../../shared/text";
import { Badges } from "../../shared/views/parts";
import { onKeys } from "../keys";
import { addressOf } from "../route";
import { BOX, type Figure, figureOf } from "./figure";
import type { Layout } from "./layout.worker";

const DEPTHS = { "2 steps": 2, "6 steps": 6, "20 steps": 20, "All steps": 2000 };
const DEFAULT_SCALE = 0.8;
const MIN_FITTED_SCALE = 0.55; // Seeing all of a chain is worth smaller type, down to this size.
const MAX_HEIGHT_SHARE = 0.6; // The frame takes at most this much of the window's height.
const ZOOM_STEP = 1.25;

export const useDepth = () => useKept("depth", DEPTHS["20 steps"]);

/** Draws an entity's why-chain, with a choice of how far back it goes. */
export function ChainSection({ chain, at }: { chain: WhyChain; at?: string }) {
  const [depth, setDepth] = useDepth();
  const predicted = useQuery("predictions", at ? null : { entity: chain.entity.id, k: 3 }).answer;
  const figure = figureOf(chain, predicted?.inferred ?? []);
  if (!figure.arrows.length) return null;
  return (
    <section class="titled" aria-label="Why">
      <h3>
        Why
        {chain.truncated && <span class="note">Earlier reasons are left out</span>}
        {(chain.truncated || chain.cards.length > 2) && (
          <select
            aria-label="Steps back"
            value={depth}
            onChange={(event) => setDepth(Number(event.currentTarget.value))}
          >
            {Object.entries(DEPTHS).map(([name, steps]) => (
              <option value={steps}>{name}</option>
            ))}
          </select>
        )}
      </h3>
      <Chain figure={figure} />
    </section>
  );
}

/** Boxes and arrows, with reasons above what came of them. The old ones stay until a worker is done. */
function Chain({ figure }: { figure: Figure }) {
  const [layout, setLayout] = useState<Layout | "failed">();
  useEffect(() => {
    const worker = new Worker("layout.worker.js", { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<Layout>) => setLayout(data);
    worker.onerror = (event) => (event.preventDefault(), setLayout("failed"));
    worker.postMessage(figure);
    return () => worker.terminate();
  }, [JSON.stringify(figure)]);
  if (layout === "failed")
    return <p class="note">This chain could not be drawn. Choose fewer steps, or see the list.</p>;
  return layout ? <Viewport {...layout} /> : <div class="chain waiting">Drawing…</div>;
}

function Viewport(layout: Layout) {
  const { width, height, boxes } = layout;
  const frame = useRef<HTMLDivElement>(null) as { current: HTMLDivElement }; // set before any use;
  const scale = useRef(1);
  const subject = boxes.find(({ box }) => box.id === layout.subject) ?? { x: 0, y: 0 };
  const fitting = (room = frame.current.clientHeight) =>
    Math.min(1, frame.current.clientWidth / width, room / height);

  /** Puts a point of the drawing in the middle of the frame. */
  function show(wanted: number, { x, y }: Point = subject) {
    frame.current.style.setProperty("--scale", `${(scale.current = wanted)}`);
    const { clientWidth, clientHeight } = frame.current;
    frame.current.scrollTo(x * wanted - clientWidth / 2, y * wanted - clientHeight / 2);
  }
  function zoom(factor: number) {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = frame.current;
    const x = Math.min(width / 2, clientWidth / 2 / scale.current) + scrollLeft / scale.current;
    const y = Math.min(height / 2, clientHeight / 2 / scale.current) + scrollTop / scale.current;
    show(Math.min(2, Math.max(fitting(), scale.current * factor)), { x, y });
  }
  useLayoutEffect(() => {
    const room = MAX_HEIGHT_SHARE * innerHeight;
    const first = fitting(room) >= MIN_FITTED_SCALE ? fitting(room) : DEFAULT_SCALE;
    // The frame keeps the height that the drawing first had, so zooming does not move the page.
    frame.current.style.height = `${Math.ceil(Math.min(height * first, room))}px`;
    show(first);
  }, [width, height]);

  /** Makes a handler that focuses the nearest box in a direction. */
  const go = (dx: number, dy: number) => () => {
    const links = [...frame.current.querySelectorAll<HTMLElement>(".box")];
    const from = boxes[links.indexOf(document.activeElement as HTMLElement)] ?? subject;
    const costs = boxes.map(({ x, y }) => {
      const [across, down] = [x - from.x, y - from.y];
      return across * dx + down * dy > 1 ? Math.abs(across) + 20 * Math.abs(down) : Infinity;
    });
    const least = Math.min(...costs);
    if (least < Infinity) links[costs.indexOf(least)]?.focus();
  };
  const keys = {
    ArrowUp: go(0, -1),
    ArrowDown: go(0, 1),
    ArrowLeft: go(-1, 0),
    ArrowRight: go(1, 0),
    "+": () => zoom(ZOOM_STEP),
    "-": () => zoom(1 / ZOOM_STEP),
    "0": () => show(fitting()),
  };

  return (
    <div class="chain" role="group" aria-label="Why-chain" onKeyDown={onKeys(keys)}>
      <div class="frame" ref={frame} onPointerMove={drag}>
        <div class="sheet" style={pixels({ width, height })}>
          <BoxesAndArrows {...layout} />
        </div>
      </div>
      <div class="zoom">
        <button aria-label="Zoom out" title="Zoom out (-)" onClick={keys["-"]}>
          −
        </button>
        <button aria-label="Zoom in" title="Zoom in (+)" onClick={keys["+"]}>
          +
        </button>
        <button title="Show all of it (0)" onClick={keys["0"]}>
          Fit
        </button>
      </div>
    </div>
  );
}

function drag(event: PointerEvent) {
  if (event.buttons === 1 && event.pointerType === "mouse") {
    (event.currentTarget as Element).scrollBy(-event.movementX, -event.movementY);
  }
}

function BoxesAndArrows({ subject, boxes, arrows, width, height }: Layout) {
  return (
    <>
      <svg width={width} height={height} aria-hidden="true">
        {[...new Set(arrows.map(({ kind }) => kind))].map((kind) => (
          <marker id={`head-${kind}`} overflow="visible" orient="auto">
            <path class={`head ${kind}`} d="M-4.4 -2.5L0.6 0L-4.4 2.5z" />
          </marker>
        ))}
        {arrows.map(({ kind, points }) => (
          <path class={`arrow ${kind}`} marker-end={`url(#head-${kind})`} d={curve(points)} />
        ))}
      </svg>
      {arrows.map(({ kind, caption, place, x, y }) => (
        <a
          class={`caption ${kind}`}
          style={pixels({ left: x, top: y })}
          href={place && addressOf({ path: place.path, line: place.line })}
          title={place && `Written in ${place.path}, line ${place.line}`}
          tabIndex={-1}
        >
          {caption}
        </a>
      ))}
      {boxes.map(({ box, x, y }) => (
        <a
          key={box.id}
          class={`box ${box.flags?.join(" ") ?? box.status ?? ""} ${box.isPredicted ? "predicted" : ""}`}
          style={pixels({ left: x, top: y, ...BOX })}
          href={addressOf({ id: box.id })}
          title={displayName(box)}
          aria-current={box.id === subject}
          tabIndex={box.id === subject ? 0 : -1}
          draggable={false}
        >
          <span class="label" dir="auto">
            {displayName(box)}
          </span>
          <span class="about">
            <Badges entity={box} /> {box.date}
          </span>
        </a>
      ))}
    </>
  );
}

/** Gives an SVG path through the first and last points, rounded at those between. */
function curve(points: Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (!index || !next) return `${index ? "L" : "M"}${x} ${y}`;
    return `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  return steps.join("");
}
