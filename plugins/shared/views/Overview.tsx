/** What is going on in the vault: open tasks, recent writing, and decisions with their status. */
import { useState } from "preact/hooks";

import type { Card, Result } from "../api";
import { useQuery } from "../hooks";
import { counted, formatTimeBriefly } from "../text";
import { EntityLink, Link, Problem, Quote, Section } from "./parts";
import { RestoreButton } from "./RestoreButton";
import { Tasks } from "./Tasks";

const FIRST_ROWS = 6;
const MAX_DECISIONS = 500;
const MAX_ROWS = 5000;

export function Overview({ at }: { at?: string }) {
  return (
    <div class="lp-overview" key={at}>
      <OpenTasks at={at} />
      <Decisions at={at} />
      <RecentWriting at={at} />
      <MostConnected at={at} />
    </div>
  );
}

/** Gives the number of rows to show, and a function that raises it. */
function useRowLimit(): [number, () => void] {
  const [limit, setLimit] = useState(FIRST_ROWS);
  return [limit, () => setLimit(Math.min(5 * limit, MAX_ROWS))];
}

function OpenTasks({ at }: { at?: string }) {
  const [limit, showMore] = useRowLimit();
  const { answer, failure } = useQuery("recall_open", { at, limit });
  if (!answer) return <Problem failure={failure} />;
  const onMore = answer.tasks_total > limit && showMore;
  return <Tasks tasks={answer.tasks} isReadOnly={Boolean(at)} onMore={onMore} />;
}

function Decisions({ at }: { at?: string }) {
  const [limit, showMore] = useRowLimit();
  const { answer, failure } = useQuery("match", {
    at,
    type: "decision",
    sort: "-date",
    limit: MAX_DECISIONS,
  });
  if (!answer) return <Problem failure={failure} />;
  const rows = answer.cards
    .toSorted(newestFirst)
    .slice(0, limit)
    .map((card) => (
      <li>
        <span class="lp-muted lp-aside">{card.date}</span>
        <EntityLink entity={{ ...card, type: null }} />
      </li>
    ));
  return (
    <Section
      title="Latest decisions"
      rows={rows}
      onMore={answer.cards.length > limit && showMore}
    />
  );
}

/** Many decision records have no date, but their names are numbered in order. */
function newestFirst(one: Card, other: Card): number {
  const byDate = (other.date ?? "").localeCompare(one.date ?? "");
  return byDate || other.label.localeCompare(one.label, undefined, { numeric: true });
}

function RecentWriting({ at }: { at?: string }) {
  const [limit, showMore] = useRowLimit();
  const { answer, failure } = useQuery("recent", { at, limit }, { perCommit: true });
  if (!answer) return <Problem failure={failure} />;
  const rows = answer.notes.map((note) => <RecentNote key={note.path} note={note} />);
  return <Section title="Changed lately" rows={rows} onMore={answer.total > limit && showMore} />;
}

function RecentNote({ note }: { note: Result<"recent">["notes"][number] }) {
  const { path, label, time, change, passages, at } = note;
  return (
    <li>
      <span class="lp-muted lp-aside">{formatTimeBriefly(time)}</span>
      <Link to={{ path }} class="lp-label">
        {label}
      </Link>{" "}
      {change === "deleted" && <span class="lp-badge lp-deleted">deleted</span>}
      {change === "deleted" && (
        <RestoreButton params={{ path, at }} label="Restore" outcome={`Restored ${path}.`} />
      )}
      {passages[0] && <Quote of={at ? { ...passages[0], line: 1 } : passages[0]} />}
    </li>
  );
}

function MostConnected({ at }: { at?: string }) {
  const { answer } = useQuery("anchors", { at, limit: FIRST_ROWS }, { perCommit: true });
  const rows = (answer?.cards ?? [])
    .filter(({ degree }) => degree)
    .map((card) => (
      <li>
        <span class="lp-muted lp-aside">{counted(card.degree, "link")}</span>
        <EntityLink entity={card} />
      </li>
    ));
  return <Section title="Most connected" rows={rows} />;
}
