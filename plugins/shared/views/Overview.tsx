/** What is going on in the vault: open tasks, the latest decisions, and recent writing. */
import type { Card, Result } from "../api";
import { useLimit, useQuery } from "../hooks";
import { counted, displayName, formatKey, formatTimeBriefly } from "../text";
import { EntityRow, Problem, Quote, Section } from "./parts";
import { RestoreButton } from "./RestoreButton";
import { Tasks } from "./Tasks";

const FIRST_ROWS = 6;
const MAX_RECORDS = 500;
const MAX_TOLD = 30;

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

function OpenTasks({ at }: { at?: string }) {
  const [limit, showMore] = useLimit("tasks", FIRST_ROWS);
  const { answer, failure } = useQuery("recall_open", { at, limit });
  if (!answer) return <Problem failure={failure} />;
  const onMore = answer.tasks_total > limit && showMore;
  return <Tasks tasks={answer.tasks} isReadOnly={Boolean(at)} onMore={onMore} />;
}

/** Lists decision records with their status, and the decisions that other notes tell of. */
function Decisions({ at }: { at?: string }) {
  const [limit, showMore] = useLimit("decisions", FIRST_ROWS);
  const records = useQuery("match", { at, type: "decision", sort: "-date", limit: MAX_RECORDS });
  const told = useQuery("recent_decisions", { at, k: MAX_TOLD }, { perCommit: true });
  if (!records.answer) return <Problem failure={records.failure} />;
  const { cards } = records.answer;
  const all = [
    ...cards.map((card) => ({ ...card, subject: card.id, name: displayName(card), gist: "" })),
    ...(told.answer?.decisions ?? [])
      .filter((step) => !cards.some(({ path }) => path === step.path))
      .map((step) => (step.reversed_by ? { ...step, flags: [...step.flags, "reversed"] } : step))
      .map((step) => ({ ...step, name: step.subject === step.path ? step.label : step.subject })),
  ].toSorted(newestFirst);
  const rows = all.slice(0, limit).map(({ date, subject, name, gist, path, line, ...rest }) => (
    <EntityRow of={{ ...rest, label: name, type: null }} to={{ trailOf: subject }} aside={date}>
      {path && line && <Quote of={{ path, line, text: gist }} />}
    </EntityRow>
  ));
  if (told.failure) rows.push(<li class="lp-notice">{told.failure.message}</li>);
  return <Section title="Latest decisions" rows={rows} onMore={all.length > limit && showMore} />;
}

/** Many decision records have no date, but their names are numbered in order. */
function newestFirst<Row extends Pick<Card, "date" | "label">>(one: Row, other: Row): number {
  const byDate = (other.date ?? "").localeCompare(one.date ?? "");
  return byDate || other.label.localeCompare(one.label, undefined, { numeric: true });
}

function RecentWriting({ at }: { at?: string }) {
  const [limit, showMore] = useLimit("writing", FIRST_ROWS);
  const { answer, failure } = useQuery("recent", { at, limit }, { perCommit: true });
  if (!answer) return <Problem failure={failure} />;
  const rows = answer.notes.map((note) => <RecentNote key={note.path} note={note} />);
  return <Section title="Changed lately" rows={rows} onMore={answer.total > limit && showMore} />;
}

function RecentNote({ note }: { note: Result<"recent">["notes"][number] }) {
  const { path, label, time, change, passages, at } = note;
  const [first] = passages;
  return (
    <EntityRow
      of={{ label, path, flags: change === "deleted" ? [change] : [] }}
      aside={formatTimeBriefly(time)}
    >
      {change === "deleted" && (
        <RestoreButton params={{ path, at }} label="Restore" outcome={`Restored ${path}.`} />
      )}
      {first && <Quote of={{ ...first, text: inWords(first.text), ...(at && { line: 1 }) }} />}
    </EntityRow>
  );
}

/** Where only properties have changed, it names them. */
function inWords(text: string): string {
  const isHeader =
    /^(?:---|[\p{Ll}_][^\s:]*::?(?: |$))/u.test(text) && !/^(?!---|\s|[^\s:]+:)./m.test(text);
  const keys = text.match(/^[^\s:]+(?=:)/gm)?.map(formatKey);
  return isHeader && keys ? `Its properties changed: ${keys.join(", ")}` : text;
}

function MostConnected({ at }: { at?: string }) {
  const { answer } = useQuery("anchors", { at, limit: FIRST_ROWS }, { perCommit: true });
  const rows = (answer?.cards ?? [])
    .filter(({ degree }) => degree)
    .map((card) => <EntityRow of={card} aside={counted(card.degree, "link")} />);
  return <Section title="Most connected" rows={rows} />;
}
