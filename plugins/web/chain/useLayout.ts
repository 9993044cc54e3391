import { useEffect, useState } from "preact/hooks";

import type { Figure } from "./figure";
import type { Layout, LayoutRequest } from "./layout.worker";

export interface LaidOut {
  figure: Figure;
  layout: Layout;
}

/** Lays out a figure in a worker. Until that is done, the previous layout stays on show. */
export function useLayout(figure: Figure): LaidOut | "failed" | null {
  const place = new Map(figure.boxes.map(({ id }, index) => [id, index]));
  const request: LayoutRequest = {
    boxes: place.size,
    arrows: figure.arrows.map(({ from, to, caption }) => [
      place.get(from) ?? 0,
      place.get(to) ?? 0,
      Math.min(7 * caption.length, 140) + 12,
    ]),
  };
  const shape = JSON.stringify(request);
  const [last, setLast] = useState<(LaidOut & { shape: string }) | "failed" | null>(null);

  useEffect(() => {
    const worker = new Worker("layout.worker.js", { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<Layout>) => setLast({ figure, layout: data, shape });
    worker.onerror = (event) => {
      event.preventDefault();
      setLast("failed");
    };
    worker.postMessage(request);
    return () => worker.terminate();
  }, [shape]);

  return last && last !== "failed" && last.shape === shape ? { ...last, figure } : last;
}
