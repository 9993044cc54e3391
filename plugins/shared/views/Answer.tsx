/** The answer to a question: the passages that say it, or the entities that it asks for. */
import type { Passage } from "../api";
import { useDebounced, useLimit, useQuery } from "../hooks";
import { nameOf } from "../files";
import { displayName } from "../text";
import { Badges, EntityRow, Link, Problem, Quote, Section } from "./parts";

const TYPING_PAUSE_MS = 250;
const NEAREST = 3;
const ROWS_SHOWN = 8;
const LONGEST_SEARCH = 3; // Words. More are a question in any language, unless they hold operators.

function wordCount(text: string): number {
  const parts = [...new Intl.Segmenter([], { granularity: "word" }).segment(text)];
  return parts.filter(({ isWordLike }) => isWordLike).length;
}

export function isQuestion(query: string): boolean {
  return /[?？؟]\s*$/.test(query) || (wordCount(query) > LONGEST_SEARCH && !/"|\w:\S/.test(query));
}

export function Answer({ query, at }: { query: string; at?: string }) {
  const asked = useDebounced(query.trim(), TYPING_PAUSE_MS);
  const mayAsk = query.trim() && (isQuestion(asked) || wordCount(asked) > 1);
  const { answer, failure } = useQuery("route_recall", mayAsk ? { query: asked, at } : null);
  const [limit, showMore] = useLimit(`answer ${asked}`, ROWS_SHOWN);
  if (!answer) return isQuestion(asked) ? <Problem failure={failure} /> : null;
  const { answered, subject } = answer;
  const isSearch = answer.operator === "find";
  if (isSearch && !subject && !isQuestion(asked)) return null;

  const names = new Map(answer.cards.map((card) => [card.path, displayName(card)]));
  // The first passages repeat the tasks, which have rows of their own.
  const count = answered ? answer.shown : NEAREST;
  const passages = answer.passages.slice(answer.tasks.length, count);
  const isQuoted = (path: string | null) => passages.some((each) => each.path === path);
  const others =
    isSearch || answer.tasks.length ? [] : answer.cards.filter(({ path }) => !isQuoted(path));
  const rows = [
    ...answer.tasks.map((task) => (
      <li>
        <Quote of={task} class="lp-passage" />
        <div class="lp-muted">
          {[task.due && `due ${task.due}`, task.note].filter(Boolean).join(" · ")}
        </div>
      </li>
    )),
    ...passages.map((passage) => <PassageRow passage={passage} name={names.get(passage.path)} />),
  ];
  // A chain comes with its oldest reason first, but the nearest one answers the question best.
  if (answer.operator === "recall_why" && others.reverse().length)
    rows.push(<li class="lp-muted">What it came out of</li>);
  rows.push(...others.slice(0, limit).map((card) => <EntityRow of={card} />));
  // A first row that names no entity sums the answer up, as a count does.
  const [first = ""] = answer.rows;
  const isList =
    ["find", "recall_why"].includes(answer.operator) ||
    answer.tasks.length ||
    answer.cards.some(({ label }) => first.startsWith(`${label} `));
  const sum = !isList && first && <li dir="auto">{first}</li>;
  const notices = answer.notices.map((notice) => <li class="lp-notice">{notice}</li>);
  const denial = <li class="lp-label">Your notes do not seem to say.</li>;
  const toTrail = subject && (
    <li>
      <Link to={{ trailOf: subject }} class="lp-relation">
        Follow the trail of “{subject}” →
      </Link>
    </li>
  );
  const said = answered
    ? [...notices, toTrail, sum, ...rows]
    : [denial, ...notices, answer.operator === "recent" && sum];
  const onMore = others.length > limit && showMore;
  return (
    <>
      <Section
        title="Answer"
        class="lp-answer"
        rows={said.filter(Boolean)}
        onMore={answered && onMore}
      />
      {!answered && (
        <Section
          title="Nearest passages"
          class="lp-answer lp-nearest"
          rows={rows}
          onMore={onMore}
        />
      )}
    </>
  );
}

function PassageRow({ passage, name }: { passage: Passage; name?: string }) {
  const { path, line, page, date } = passage;
  return (
    <li>
      <Quote of={passage} class="lp-passage" />
      <div class="lp-muted">
        <Link to={{ path, line, page }}>{name ?? nameOf(path)}</Link>
        {date && !path.includes(date) && ` · ${date}`}
        <Badges entity={passage} />
      </div>
    </li>
  );
}
