/** The components that several pages of the web view use. */
import { useIsFetching } from "@tanstack/preact-query";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";

import { type Query, useKept } from "../shared/hooks";
import { type Target, useHost } from "../shared/host";
import type { Failure } from "../shared/rpc";
import { Problem } from "../shared/views/parts";
import { addressOf, route } from "./route";

const ANSWERS = new Set(["not_found", "ambiguous"]); // Views ask about names that may mean nothing.
const FIRST_ROWS = 100;

interface Titled {
  title: string;
  children?: ComponentChildren;
}

export function Page(props: Titled & { about?: ComponentChildren; wide?: boolean }) {
  return (
    <div class={props.wide ? "page wide" : "page"}>
      <header>
        <h2 dir="auto">{props.title}</h2>
        {props.about && <p>{props.about}</p>}
      </header>
      {props.children}
    </div>
  );
}

/** Fills the place of a list that has nothing in it. */
export function Empty({ title, children }: Titled) {
  return (
    <div class="empty">
      <h3>{title}</h3>
      <p>{children}</p>
    </div>
  );
}

export function Loading() {
  return <p class="note waiting">Loading…</p>;
}

/** Shows what `children` makes of a query's answer, or else why there is none yet. */
export function Loaded<Answer>(props: {
  query: Query<Answer>;
  children(answer: Answer): ComponentChildren;
}) {
  const { answer, failure } = props.query;
  if (failure) return <Problem failure={failure} />;
  return <>{answer ? props.children(answer) : <Loading />}</>;
}

/** Shows each query's failure that the page itself does not, so that no view can drop one. */
export function Failures() {
  const { answers } = useHost().client;
  const [unsaid, setUnsaid] = useState<Failure[]>([]);
  useEffect(() => {
    const views = [...document.querySelectorAll("main > :not(.failures), dialog")];
    const isSaid = (text: string) => views.some((view) => view.textContent.includes(text));
    const failures = answers
      .getQueriesData<Query<unknown>>({ type: "active" })
      .flatMap(([, data]) => data?.failure ?? [])
      .filter(({ code, message }) => !ANSWERS.has(code) && !isSaid(message.replaceAll("`", "")));
    setUnsaid([...new Map(failures.map((each) => [each.message, each])).values()]);
  }, [useIsFetching({}, answers), route.value]);
  const problems = unsaid.map((failure) => <Problem failure={failure} />);
  return unsaid.length > 0 && <div class="failures">{problems}</div>;
}

/** A link to an entity's or a file's page, in the colour of a link. */
export function PageLink({ to, children }: { to: Target; children?: ComponentChildren }) {
  return (
    <a href={addressOf(to)} dir="auto">
      {children ?? to.label}
    </a>
  );
}

/** A titled list. It is absent while it is empty, and shows a part at a time when it is long. */
export function Rows<Row>(props: {
  title: string;
  rows: Row[];
  children(row: Row): ComponentChildren;
}) {
  const [shown, setShown] = useKept(props.title, FIRST_ROWS);
  const { title, rows } = props;
  if (!rows.length) return null;
  return (
    <section class="titled" aria-label={title}>
      <h3>
        {title} <span class="note">{rows.length.toLocaleString()}</span>
      </h3>
      <ul class="rows">
        {rows.slice(0, shown).map((row) => (
          <li>{props.children(row)}</li>
        ))}
      </ul>
      {rows.length > shown && <button onClick={() => setShown(3 * shown)}>Show more</button>}
    </section>
  );
}
