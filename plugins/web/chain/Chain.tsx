import type { Point } from "@dagrejs/dagre";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { displayName } from "../../shared/text";
import { Badges } from "../../shared/views/parts";
import { onKeys } from "../keys";
import { addressOf } from "../route";
import { BOX, type Figure } from "./figure";
import { type LaidOut, useLayout } from "./useLayout";

const DEFAULT_SCALE = 0.8;
const MIN_FITTED_SCALE = 0.55; // Seeing all of a chain is worth smaller type, down to this size.
const MAX_HEIGHT_SHARE = 0.6; // The frame takes at most this much of the window's height.
const ZOOM_STEP = 1.25;
const ARROWHEAD = {
  viewBox: "0 0 8 8",
  refX: 7,
  refY: 4,
  markerWidth: 5,
  markerHeight: 5,
  orient: "auto",
};

/** A why-chain as boxes and arrows, with reasons above what came of them. */
export function Chain({ figure }: { figure: Figure }) {
  const laidOut = useLayout(figure);
  if (laidOut === "failed") {
    return <p class="note">This chain could not be drawn. Choose fewer steps, or see the list.</p>;
  }
  if (!laidOut) return <div class="chain waiting">Drawing…</div>;
  return <Viewport key={laidOut.figure.subject} {...laidOut} />;
}

function Viewport({ figure, layout }: LaidOut) {
  const frame = useRef<HTMLDivElement>(null);
  const subject = layout.centres[figure.boxes.findIndex(({ id }) => id === figure.subject)];
  // `middle` is the point of the drawing that lies in the middle of the frame.
  const [view, setView] = useState({ scale: 1, middle: subject });
  // The frame keeps the height that the drawing first had, so zooming does not move the page.
  const [firstScale, setFirstScale] = useState(1);

  function fitting(): number {
    const { clientWidth = 0, clientHeight = 0 } = frame.current ?? {};
    return Math.min(1, clientWidth / layout.width, clientHeight / layout.height);
  }
  function zoom(factor: number) {
    if (!frame.current) return;
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = frame.current;
    const x = Math.min(layout.width / 2, clientWidth / 2 / view.scale) + scrollLeft / view.scale;
    const y = Math.min(layout.height / 2, clientHeight / 2 / view.scale) + scrollTop / view.scale;
    setView({ scale: Math.min(2, Math.max(fitting(), view.scale * factor)), middle: { x, y } });
  }
  const fit = () => setView({ scale: fitting(), middle: subject });

  useLayoutEffect(() => {
    const { clientWidth = 0 } = frame.current ?? {};
    const whole = Math.min(
      1,
      clientWidth / layout.width,
      (MAX_HEIGHT_SHARE * innerHeight) / layout.height,
    );
    const scale = whole >= MIN_FITTED_SCALE ? whole : DEFAULT_SCALE;
    setFirstScale(scale);
    setView({ scale, middle: subject });
  }, [layout]);
  useLayoutEffect(() => {
    const { scale, middle = { x: 0, y: 0 } } = view;
    const { clientWidth = 0, clientHeight = 0 } = frame.current ?? {};
    frame.current?.scrollTo(
      middle.x * scale - clientWidth / 2,
      middle.y * scale - clientHeight / 2,
    );
  }, [view]);

  /** Makes a handler that focuses the nearest box in a direction. */
  const go = (dx: number, dy: number) => () => {
    const boxes = [...(frame.current?.querySelectorAll<HTMLElement>(".box") ?? [])];
    const from = layout.centres[boxes.indexOf(document.activeElement as HTMLElement)] ?? subject;
    const costs = layout.centres.map(({ x, y }) => {
      const [across, down] = [x - (from?.x ?? 0), y - (from?.y ?? 0)];
      return across * dx + down * dy > 1 ? Math.abs(across) + 20 * Math.abs(down) : Infinity;
    });
    const least = Math.min(...costs);
    if (least < Infinity) boxes[costs.indexOf(least)]?.focus();
  };
  const keys = {
    ArrowUp: go(0, -1),
    ArrowDown: go(0, 1),
    ArrowLeft: go(-1, 0),
    ArrowRight: go(1, 0),
    "+": () => zoom(ZOOM_STEP),
    "=": () => zoom(ZOOM_STEP),
    "-": () => zoom(1 / ZOOM_STEP),
    "0": fit,
  };

  return (
    <div class="chain" role="group" aria-label="Why-chain" onKeyDown={onKeys(keys)}>
      <div
        class="frame"
        ref={frame}
        style={{
          height: `${Math.ceil(Math.min(layout.height * firstScale, MAX_HEIGHT_SHARE * innerHeight))}px`,
        }}
        onPointerMove={drag}
      >
        <div class="sheet" style={{ zoom: view.scale, ...pixels(layout) }}>
          <BoxesAndArrows figure={figure} layout={layout} />
        </div>
      </div>
      <div class="zoom">
        <button aria-label="Zoom out" title="Zoom out (-)" onClick={keys["-"]}>
          −
        </button>
        <button aria-label="Zoom in" title="Zoom in (+)" onClick={keys["+"]}>
          +
        </button>
        <button title="Show all of it (0)" onClick={fit}>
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

function BoxesAndArrows({ figure, layout }: LaidOut) {
  return (
    <>
      <svg width={layout.width} height={layout.height} aria-hidden="true">
        {[...new Set(figure.arrows.map(({ kind }) => kind))].map((kind) => (
          <marker id={`head-${kind}`} {...ARROWHEAD}>
            <path class={`head ${kind}`} d="M0 0L8 4L0 8z" />
          </marker>
        ))}
        {figure.arrows.map(({ kind }, index) => (
          <path
            class={`arrow ${kind}`}
            marker-end={`url(#head-${kind})`}
            d={curve(layout.arrows[index]?.points ?? [])}
          />
        ))}
      </svg>
      {figure.arrows.map(({ kind, caption, place }, index) => (
        <a
          class={`caption ${kind}`}
          style={at(layout.arrows[index]?.caption)}
          href={place && addressOf({ path: place.path, line: place.line })}
          title={place && `Written in ${place.path}, line ${place.line}`}
          tabIndex={-1}
        >
          {caption}
        </a>
      ))}
      {figure.boxes.map((box, index) => (
        <a
          key={box.id}
          class={["box", ...(box.flags ?? [box.status]), box.isPredicted ? "predicted" : ""].join(
            " ",
          )}
          style={{ ...at(layout.centres[index]), ...pixels(BOX) }}
          href={addressOf({ id: box.id })}
          title={displayName(box)}
          aria-current={box.id === figure.subject}
          tabIndex={box.id === figure.subject ? 0 : -1}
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

function at({ x, y }: Point = { x: 0, y: 0 }) {
  return { left: `${x}px`, top: `${y}px` };
}

function pixels({ width, height }: { width: number; height: number }) {
  return { width: `${width}px`, height: `${height}px` };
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
