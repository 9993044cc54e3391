/** The link between the shared views and the app that shows them. */
import type { Signal } from "@preact/signals";
import { type ComponentChildren, createContext, render } from "preact";
import { useContext } from "preact/hooks";

import type { Entity, Params } from "./api";
import type { Client } from "./client";

/** Something to open: a line of a file, an entity, both, or the trail of a subject. */
export interface Target {
  trailOf?: string;
  path?: string | null;
  line?: number | null;
  id?: string;
  label?: string;
  /** The page of a PDF. */
  page?: number | null;
  /** The words that a search found, which pick out a card of a canvas. */
  words?: string;
  /** For deleted text, the commit to show it at, and the first and last lines that were lost. */
  at?: string;
  lines?: number[];
}

/** What the views need from the app around them. */
export interface Host {
  client: Client;
  /** Opens a target. `event` carries the modifier keys. */
  open(target: Target, event?: MouseEvent | KeyboardEvent): void;
  /** Gives a target's URL, in a host whose targets are web pages. */
  address?(target: Target): string;
  /** Gives what `useKept` holds for the current step of the browser's history. */
  kept?(): Signal<Record<string, unknown>>;
  /** Shows the picker that adds a reason to an entity. */
  pickReason(entity: Entity): void;
  /** Writes a reason through the app's editor, not the daemon, and tells whether it did. */
  writeReason?(reason: Params<"add_reason">, path: string): Promise<boolean>;
  startDaemon?(): Promise<void>;
  /** Saves what the editor still holds, before the daemon changes a file. */
  save?(): Promise<void>;
}

const HostContext = createContext<Host | null>(null);

export function useHost(): Host {
  const host = useContext(HostContext);
  if (!host) throw new Error("A view must be shown through `mount`.");
  return host;
}

/** Shows a view in an element, or updates the one that is there. Gives a function that ends it. */
export function mount(element: HTMLElement, host: Host, view: ComponentChildren): () => void {
  element.classList.add("laplas");
  render(<HostContext.Provider value={host}>{view}</HostContext.Provider>, element);
  return () => render(null, element);
}
