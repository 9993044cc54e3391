/** What the renderer needs from the place that holds the notes, which is a daemon or a pack. */
import type { ComponentChildren } from "preact";

import type { Params } from "../shared/api";

export type Query = Params<"draw_query">["query"];
export type Tick = Pick<Params<"edit_note">, "path" | "line" | "task" | "done">;
export type Flavor = "obsidian" | "logseq";

/** Where a link leads. `path` is null if no file has that name. */
export interface Destination {
  id: string;
  path: string | null;
  line: number | null;
}

export interface Note {
  path: string;
  text: string;
  flavor: Flavor;
  /** Whether the app shows every line break, where its settings are known. */
  line_breaks?: boolean | null;
  queries?: Query[];
  /** Resolves a link's target as this note writes it, such as `Trip#Tickets` or `((uuid))`. */
  resolve(target: string): Destination;
}

export interface Library {
  note(path: string): Promise<Note>;
  /** Gives a file's content as a `data:` URL. */
  attachment(path: string): Promise<string>;
  /** Gives a Mermaid diagram as SVG. Without it, a diagram shows as its source. */
  diagram?(source: string): Promise<string>;
  /** Gives the URL of the page that shows a destination. */
  address(destination: Destination): string;
  /** Gives the URL of the page that lists a tag's notes, if there is such a page. */
  tagAddress?(tag: string): string;
  /** Ticks or unticks a task in its note. Without it, no box can be clicked. */
  tick?(task: Tick): unknown;
  /** Fills each `[data-query]` of a rendered note. Without it, a query shows as its source. */
  drawQueries?(content: HTMLElement, flavor: Flavor): ComponentChildren;
}
