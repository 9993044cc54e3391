/** The address bar, which holds all that is on show: `#/note?id=Trip.md&line=4&at=1a2b3c`. */
import { computed, signal } from "@preact/signals";
import { createHashHistory } from "@tanstack/history";

import { kindOf } from "../shared/files";
import type { Target } from "../shared/host";

export interface Route {
  page: string;
  /** A past commit. It is carried along from page to page. */
  at?: string;
  /** An entity or a file, and the line, the PDF's page or the canvas's words to go to. */
  id?: string;
  line?: string;
  sheet?: string;
  words?: string;
  /** The first and last lines of a deleted paragraph, such as `4-6`. */
  lost?: string;
  /** A search, what it searches in, and how many pages of hits are on show. */
  query?: string;
  scope?: string;
  pages?: string;
}

declare module "@tanstack/history" {
  interface HistoryState {
    /** Names a step of the history, and stays when its address is replaced. */
    step?: string;
  }
}

const history = createHashHistory();
const place = signal(history.location);
history.subscribe(() => (place.value = history.location));
// A step that a plain link has made has no name yet.
place.subscribe(({ href, state }) => state.step || history.replace(href, { step: state.key }));

export const step = computed(() => place.value.state.step ?? place.value.state.key ?? "");

export const route = computed<Route>(() => ({
  ...Object.fromEntries(new URLSearchParams(place.value.search)),
  page: place.value.pathname.slice(1) || "search",
}));

export function address(wanted: Route): string {
  const { page, ...rest } = { at: route.peek().at, ...wanted };
  const search = new URLSearchParams(
    Object.entries(rest).filter((pair): pair is [string, string] => Boolean(pair[1])),
  );
  return `#/${page}${search.size ? `?${search}` : ""}`;
}

/** Gives the address of the page that shows a target. */
export function addressOf({ trailOf, id, path, line, page, words, at, lines }: Target): string {
  if (trailOf) return address({ page: "why", id: trailOf });
  return address({
    page: "note",
    id: id ?? path ?? "",
    // Line 1 stands for the whole note, except in a hit among deleted text.
    line: line && (line > 1 || at) ? `${line}` : "",
    sheet: page ? `${page}` : "",
    words: kindOf(path ?? "") === "canvas" ? words : "",
    lost: lines?.join("-"),
    ...(at && { at }),
  });
}

/** Changes part of the address without adding a step for the Back button. */
export function replaceRoute(changes: Partial<Route>): void {
  history.replace(address({ ...route.peek(), ...changes }).slice(1), { step: step.peek() });
}
