/** The story of a subject: the decision that stands, and a time line of the steps to it. */
import type { Panel, Result, Span } from "../api";
import type { Query } from "../hooks";
import { useHost } from "../host";
import { formatKey, lettersOf } from "../text";
import { write } from "../writes";
import { Link, Notices, Problem, Quote, Section } from "./parts";
import { WriteButtons } from "./Toast";

type Told = Result<"trail">;
type Step = Told["trail"][number];

interface Props {
  subject: string;
  query: Query<Told>;
  /** The subject's panel, if it is an entity. A step that is in its chain shows that edge. */
  panel?: Panel;
  isReadOnly: boolean;
  /** Shows whole passages, and not only the most telling sentence of each. */
  isFull?: boolean;
}

export function Trail(props: Props) {
  const { answer, failure, isLoading } = props.query;
  if (isLoading || !answer) return <Problem failure={isLoading ? undefined : failure} />;
  const notices = <Notices of={answer.notices} />;
  if (!answer.trail.length) return <>{!props.panel?.why.rows.length && notices}</>;
  const rows = answer.trail.map((step) => (
    <TrailStep key={step.key} {...props} step={step} told={answer} />
  ));
  // Most notes are no decision, and mere mentions of one must not push its links out of view.
  const isStory = answer.trail.some(({ role, stated }) => stated || role === "decision");
  return (
    <Section
      title="Trail"
      class="lp-trail"
      rows={rows}
      isFolded={props.panel && !props.isFull && !isStory}
    >
      <Lead {...answer} />
      {notices}
    </Section>
  );
}

function Lead({ trail, stands, reversed }: Told) {
  const undone = trail.findLast(
    ({ key, reversed_by: by }) => reversed.includes(key) && (!stands || !by || by === stands),
  );
  const decision = trail.find(({ key }) => key === stands) ?? undone;
  if (!decision) return null;
  const earlier = undone?.date ? `the decision of ${undone.date}` : "an earlier decision";
  return (
    <div class="lp-lead">
      <div class="lp-muted">
        Decided{decision.date && ` on ${decision.date}`}
        {undone && (
          <span class="lp-notice">
            {undone === decision ? ", and later reversed" : `. This reversed ${earlier}`}
          </span>
        )}
      </div>
      <Quote of={{ ...decision, text: decision.gist }} class="lp-label" />
    </div>
  );
}

function TrailStep(props: Props & { step: Step; told: Told }) {
  const { subject, panel, step, told } = props;
  const { key, path, line, page, date, role, stated, label, heading } = step;
  const host = useHost();
  const edge = [panel?.why, panel?.consequences, panel?.superseded_by]
    .flatMap((chain) => chain?.rows ?? [])
    .find((row) => row.depth === 1 && row.path === path && row.origin === "stated");
  const said = props.isFull ? inFull(step) : { text: step.gist };
  const isHeadingNew =
    heading !== label && !lettersOf(said.text).startsWith(lettersOf(heading ?? ""));
  const give = (verdict: "accept" | "reject") => () =>
    write(host, "review_step", { subject, key, verdict });
  const linked = `Linked “${told.subject}” to ${label}.`;
  const confirm = { label: "Confirm this step", sign: "✓", outcome: linked, act: give("accept") };
  const dismiss = { label: "Dismiss this step", sign: "✕", act: give("reject") };
  const mayConfirm = !stated && !edge && !page && path !== panel?.entity.path;
  return (
    <li class={`lp-moment lp-${role}-step ${stated ? "" : "lp-reading"}`}>
      <div class="lp-when">
        <time>{date ?? "undated"}</time>
        {role && (
          <span class="lp-badge" title={stated ? "Stated in your notes" : "Read from the words"}>
            {role}
          </span>
        )}
        {told.reversed.includes(key) && <span class="lp-notice">reversed</span>}
        <span class="lp-judge" hidden={props.isReadOnly}>
          <WriteButtons choices={mayConfirm ? [confirm, dismiss] : [dismiss]} />
        </span>
      </div>
      <Quote of={{ ...step, ...said }} class="lp-said" />
      <div class="lp-source">
        {edge?.key && edge.written && (
          <Link to={edge.written} class="lp-relation">
            {formatKey(edge.key)}
          </Link>
        )}{" "}
        <Link to={{ path, line, page }}>
          {[(edge || label !== date) && label, isHeadingNew && heading].filter(Boolean).join(" › ")}
        </Link>
      </div>
    </li>
  );
}

/** Gives a step's whole passage, with the most telling sentence marked if it is a small part. */
function inFull({ text: written, gist }: Step): { text: string; highlights: Span[] } {
  const text = written.replace(/\n\s*\n/g, "\n");
  const start = [...text.slice(0, text.indexOf(gist))].length;
  const isMarked = text.includes(gist) && text.length > 2 * gist.length;
  return { text, highlights: isMarked ? [[start, start + [...gist].length]] : [] };
}
