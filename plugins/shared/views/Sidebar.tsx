/** The sidebar of both editors, with a tab each for the open note, for search and for the vault. */
import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import type { Entity, Subject } from "../api";
import { IsHidden, useQuery } from "../hooks";
import { useHost } from "../host";
import { AddReason } from "./AddReason";
import { Backup, Held } from "./Backup";
import { Offline } from "./Offline";
import { Overview } from "./Overview";
import { Panel } from "./Panel";
import { moveFocusByArrows, Tabs } from "./parts";
import { StandaloneSearch } from "./Search";
import { Toast } from "./Toast";
import { Trail } from "./Trail";

const TABS = ["Note", "Search", "Today"] as const;
const MAX_SELECTED = 60; // Characters. Whoever selects more means to copy or move it.
const MAX_LINE_LENGTH = 5000;

/** Says what an editor's cursor is on: the selected words, a link in its line, or else nothing. */
export function underCursor(selected: string, text = "", offset = 0, line?: number): Subject {
  const words = selected.trim();
  const isSubject = /^[^\n[\]]+$/.test(words) && /\p{L}/u.test(words);
  if (isSubject && words.length > 1 && words.length <= MAX_SELECTED) return { words };
  if (!/\[\[|\]\(|>>/.test(text)) return {};
  const shown = text.slice(0, MAX_LINE_LENGTH);
  return { cursor: { text: shown, column: [...shown.slice(0, offset)].length, line } };
}

/** What the sidebar shows. The editor sets it as the person moves about. */
export class SidebarState {
  readonly subject = signal<Subject | null>(null);
  /** An entity here means that the picker for adding a reason to it is on show. */
  readonly tab = signal<(typeof TABS)[number] | Entity>("Note");

  follow(subject: Subject | null): void {
    if (JSON.stringify(subject) !== JSON.stringify(this.subject.value))
      this.subject.value = subject;
  }

  /** Tells whether the picker was on show. */
  closePicker(): boolean {
    const isPicking = typeof this.tab.value !== "string";
    if (isPicking) this.tab.value = "Note";
    return isPicking;
  }

  showTrail(words: string): void {
    this.follow({ words });
    this.tab.value = "Note";
  }
}

export function Sidebar(props: { state: SidebarState; isHidden?: boolean; onClose?(): void }) {
  const { state, onClose } = props;
  const connection = useHost().client.connection.value;
  const tab = state.tab.value;
  const chosen = typeof tab === "string" ? tab : undefined;
  const shown = connection.state === "up" && !props.isHidden && tab;
  const views = {
    Note: <NoteTab state={state} />,
    Search: <StandaloneSearch />,
    Today: <Overview />,
  };
  const root = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (shown === "Search")
      root.current?.querySelector<HTMLElement>("[role=combobox]")?.focus({ preventScroll: true });
  }, [tab, props.isHidden]);
  return (
    <div class="lp-sidebar" ref={root}>
      <header>
        <Tabs
          label="Sidebar"
          names={TABS}
          chosen={chosen}
          onChoose={(name) => (state.tab.value = name)}
        />
        {onClose && (
          <button aria-label="Close" onClick={onClose}>
            ✕
          </button>
        )}
      </header>
      {connection.state === "down" && <Offline />}
      {TABS.map((name) => (
        <Pane isShown={shown === name}>{views[name]}</Pane>
      ))}
      {typeof tab !== "string" && (
        <Pane isShown={shown === tab}>
          <AddReason entity={tab} onDone={() => state.closePicker()} />
        </Pane>
      )}
      <Toast />
      {connection.state !== "down" && (
        <footer>
          <Held />
          <Backup />
        </footer>
      )}
    </div>
  );
}

/** Once it has been shown, a tab is only hidden, and so keeps its place and what was typed in it. */
function Pane({ isShown, children }: { isShown: boolean; children: ComponentChildren }) {
  const pane = useRef<HTMLDivElement>(null);
  if (!isShown && !pane.current) return null;
  return (
    <div ref={pane} class="lp-pane" hidden={!isShown}>
      <IsHidden.Provider value={!isShown}>{children}</IsHidden.Provider>
    </div>
  );
}

function NoteTab({ state }: { state: SidebarState }) {
  const subject = state.subject.value;
  if (!subject) return <p class="lp-empty">Open a note to see where it came from.</p>;
  if (subject.words) return <Words key={subject.words} subject={subject.words} />;
  return <Panel subject={subject} />;
}

function Words({ subject }: { subject: string }) {
  const query = useQuery("trail", { subject });
  const { answer, failure } = useQuery("panel", { entity: subject, limit: 1 });
  if (!answer && !failure) return null;
  if (answer?.panel) return <Panel subject={{ entity: subject }} />;
  return (
    <div class="lp-panel" onKeyDown={moveFocusByArrows}>
      <h3 dir="auto">“{subject}”</h3>
      <Trail subject={subject} query={query} isReadOnly={false} />
    </div>
  );
}
