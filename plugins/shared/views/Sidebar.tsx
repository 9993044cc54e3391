/** The sidebar of both editors, with a tab each for the open note, for search and for the vault. */
import type { Entity, Subject } from "../api";
import { useObserved } from "../hooks";
import { useHost } from "../host";
import { Observable } from "../observable";
import { AddReason } from "./AddReason";
import { Backup } from "./Backup";
import { Offline } from "./Offline";
import { Overview } from "./Overview";
import { Panel } from "./Panel";
import { Tabs } from "./parts";
import { StandaloneSearch } from "./Search";
import { Toast } from "./Toast";

const TABS = ["Note", "Search", "Today"] as const;

/** What the sidebar shows. The editor sets it as the person moves about. */
export class SidebarState {
  readonly subject = new Observable<Subject | null>(null);
  /** An entity here means that the picker for adding a reason to it is on show. */
  readonly tab = new Observable<(typeof TABS)[number] | Entity>("Note");

  follow(subject: Subject | null): void {
    if (JSON.stringify(subject) !== JSON.stringify(this.subject.value)) this.subject.set(subject);
  }
}

export function Sidebar({ state, onClose }: { state: SidebarState; onClose?(): void }) {
  const connection = useObserved(useHost().client.connection);
  const tab = useObserved(state.tab);
  const chosen = typeof tab === "string" ? tab : undefined;
  return (
    <div class="lp-sidebar">
      <header>
        <Tabs
          label="Sidebar"
          names={TABS}
          chosen={chosen}
          onChoose={(name) => state.tab.set(name)}
        />
        {onClose && (
          <button aria-label="Close" onClick={onClose}>
            ✕
          </button>
        )}
      </header>
      {connection.state === "down" && <Offline />}
      {connection.state === "up" && <TabContent state={state} />}
      <Toast />
      {connection.state !== "down" && (
        <footer>
          <Backup />
        </footer>
      )}
    </div>
  );
}

function TabContent({ state }: { state: SidebarState }) {
  const tab = useObserved(state.tab);
  const subject = useObserved(state.subject);
  if (tab === "Search") return <StandaloneSearch />;
  if (tab === "Today") return <Overview />;
  if (tab !== "Note") return <AddReason entity={tab} onDone={() => state.tab.set("Note")} />;
  if (!subject) return <p class="lp-empty">Open a note to see where it came from.</p>;
  return <Panel subject={subject} />;
}
