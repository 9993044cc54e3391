/** Everything about one entity, as the sidebars and the web view's note page show it. */
import type { Panel as PanelData, Subject } from "../api";
import { useLimit, useQuery, useStatus } from "../hooks";
import { useHost } from "../host";
import { displayName, lettersOf } from "../text";
import { NoteDisputes } from "./Disputes";
import {
  Badges,
  Due,
  Link,
  mentionRow,
  moveFocusByArrows,
  Problem,
  Prose,
  Quote,
  Section,
} from "./parts";
import { Related } from "./Related";
import { Step } from "./Step";
import { Predictions, SuggestedLinks } from "./Suggestions";
import { Tasks } from "./Tasks";
import { Trail } from "./Trail";
import { Versions } from "./Versions";

type OnMore = (() => void) | false;

const FIRST_ROWS = 20;
const MOST_ROWS = 1000;
const WRITERS: Record<string, string> = {
  seed: "a seed",
  stream: "an assistant",
  override: "your correction",
};

interface Props {
  subject: Subject;
  at?: string;
  /** Beside the note's own text, its name, its tasks and its own fields are left out. */
  isBesideNote?: boolean;
}

export function Panel({ subject, at, isBesideNote }: Props) {
  const [limit, onMore] = useLimit(
    `panel ${subject.entity ?? subject.path}`,
    FIRST_ROWS,
    MOST_ROWS,
  );
  const { answer, failure } = useQuery("panel", { ...subject, at, limit });
  const isPartial = useStatus()?.ready === false;
  const panel = answer?.panel;
  if (failure?.code === "not_found" && subject.entity) return <Unwritten name={subject.entity} />;
  if (!answer) return <Problem failure={failure} />;
  if (!panel) return <p class="lp-empty">{answer.reason}</p>;

  const { entity } = panel;
  return (
    <div class="lp-panel" key={entity.id} onKeyDown={moveFocusByArrows}>
      {!isBesideNote && <Header panel={panel} />}
      {isPartial && <p class="lp-muted">The vault is still being read, so this may be partial.</p>}
      {entity.path && !at && <NoteDisputes path={entity.path} />}
      <Reasons panel={panel} onMore={onMore} at={at} />
      {!isBesideNote && <Tasks tasks={panel.tasks} />}
      <Fields panel={panel} isBesideNote={isBesideNote} />
      <Links panel={panel} onMore={onMore} />
      {!at && <Predictions entity={entity.id} />}
      <Related entity={entity.id} at={at} />
      {entity.path && <Versions path={entity.path} at={at} />}
    </div>
  );
}

/** Logseq has pages that no file or link makes, such as a namespace, a property or a new day. */
function Unwritten({ name }: { name: string }) {
  const { answer } = useQuery("find", { query: `"${name.replaceAll('"', " ")}"`, k: 20 });
  const rows = (answer?.cards ?? []).map(({ found_in: path, label, line, snippet, highlights }) =>
    mentionRow(label, path, [{ path, line: line ?? 1, text: snippet, highlights }]),
  );
  return (
    <div class="lp-panel">
      <p class="lp-empty">“{name}” has no file yet.</p>
      <Section title="Mentioned in" rows={rows} />
    </div>
  );
}

function Header({ panel: { entity, written } }: { panel: PanelData }) {
  return (
    <header>
      <h3>
        <Link to={entity.path ? entity : { ...entity, ...written }}>{displayName(entity)}</Link>
      </h3>
      <Badges entity={entity} /> <span class="lp-muted">{entity.date}</span>
    </header>
  );
}

function Steps(props: { title: string; of: PanelData["why"]; class?: string; onMore: OnMore }) {
  const rows = props.of.rows.map((row) => <Step row={row} />);
  return <Section {...props} rows={rows} onMore={props.of.more && props.onMore} />;
}

function Reasons({ panel, onMore, at }: { panel: PanelData; onMore: OnMore; at?: string }) {
  const { pickReason } = useHost();
  const { entity, why } = panel;
  const canEdit = !at;
  const trail = useQuery("trail", { subject: entity.id, at });
  // What stands in the trail, or under a step of the chain, is not shown a second time.
  const told = trail.answer?.trail.map(({ gist }) => lettersOf(gist)) ?? [];
  const isNew = ({ text }: { text: string }) =>
    !told.some((gist) => gist.includes(lettersOf(text)));
  const rows = why.rows.map((row) => ({
    ...row,
    sentence: row.sentence && isNew(row.sentence) ? row.sentence : null,
    reasons: row.reasons.filter(isNew),
  }));
  const reasons = panel.reasons
    .filter(isNew)
    .filter(
      ({ path, line, end_line }) =>
        line !== end_line ||
        !why.rows.some(({ sentence }) => sentence?.path === path && sentence.line === line),
    );
  return (
    <>
      <Steps
        title="This has been replaced"
        of={panel.superseded_by}
        class="lp-warning"
        onMore={onMore}
      />
      <Trail subject={entity.id} query={trail} panel={panel} isReadOnly={!canEdit} />
      <Steps title="Why" of={{ ...why, rows }} class="lp-chain" onMore={onMore} />
      <Section
        title="In its own words"
        rows={reasons.map((reason) => (
          <li>
            <Quote of={reason} class="lp-passage" />
          </li>
        ))}
      />
      {canEdit && entity.path && <button onClick={() => pickReason(entity)}>Add a reason</button>}
      {canEdit && <SuggestedLinks suggested={panel.suggested} />}
      <Steps title="Contradictions" of={panel.contradictions} class="lp-warning" onMore={onMore} />
      <Steps title="Still open" of={panel.open} onMore={onMore} />
      <Steps title="What came of it" of={panel.consequences} onMore={onMore} />
      <Section
        title="Thoughts"
        rows={panel.thinks.map(({ path, line, type, body, status, due, by }) => (
          <li>
            <span class="lp-role">
              <Due date={due} isOverdue={(status ?? "open") === "open" && undefined} />
              {[type, status, by].filter(Boolean).join(" · ")}
            </span>
            <Link to={{ path, line }}>
              <Prose text={body} />
            </Link>
          </li>
        ))}
      />
    </>
  );
}

/** Lists each field's value, followed by the values that lost to it. */
function Fields({ panel, isBesideNote }: { panel: PanelData; isBesideNote?: boolean }) {
  const own = panel.entity.path;
  const rows = panel.fields
    .filter(({ path, shadowed }) => !isBesideNote || path !== own || shadowed.length)
    .flatMap((winner) =>
      [winner, ...winner.shadowed].map(({ field, text, path, line, rank }, index) => (
        <li class={index ? "lp-field lp-shadowed" : "lp-field"}>
          <span class="lp-muted">{field}</span>
          <span>
            <Link to={{ path, line }}>
              <Prose text={text || "(empty)"} />
            </Link>{" "}
            {path !== own && (
              <span class="lp-muted">{rank === "note" ? `in ${path}` : `by ${WRITERS[rank]}`}</span>
            )}
          </span>
        </li>
      )),
    );
  return <Section title="Fields" rows={rows} />;
}

function Links(props: { panel: PanelData; onMore: OnMore }) {
  const { properties, backlinks } = props.panel;
  return (
    <>
      {properties.map(({ key, incoming, rows, more }) => (
        <Steps
          title={incoming ? `← ${key}` : `${key} →`}
          of={{ rows: rows.map((row) => ({ ...row, key: null })), more }}
          class="lp-property"
          onMore={props.onMore}
        />
      ))}
      <Section
        title="Backlinks"
        onMore={backlinks.more && props.onMore}
        rows={backlinks.rows.map(({ path, label, quotes }) => mentionRow(label, path, quotes))}
      />
    </>
  );
}
