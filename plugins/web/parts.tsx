/** The components that several pages of the web view use. */
import { useIsFetching } from "@tanstack/preact-query";
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

import { type Query, useKept } from "../shared/hooks";
import { type Target, useHost } from "../shared/host";
import type { Failure } from "../shared/rpc";
import { ActionButton, Problem } from "../shared/views/parts";
import { announce } from "../shared/views/Toast";
import { addressOf, route } from "./route";

const ANSWERS = new Set(["not_found", "ambiguous"]); // Views ask about names that may mean nothing.
const FIRST_ROWS = 100;
const WITHDRAWN = "That question has changed or gone, so nothing was done.";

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

/** A modal dialog. Esc and a click outside it both close it. */
export function Dialog({ title, onClose, children }: Titled & { onClose(): void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close(); // Closing gives the focus back to where it was.
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-label={title}
      // The `close` event comes later, when it could close a dialog that has been opened since.
      onCancel={onClose}
      onClick={(event) => event.target === dialog.current && event.detail === 1 && onClose()}
    >
      <div>
        <h2>{title}</h2>
        {children}
      </div>
    </dialog>
  );
}

/** Gives a dialog to show, and a function that asks in it. Enter alone agrees to nothing. */
export function useConfirm() {
  const [dialog, setDialog] = useState<ComponentChildren>();
  const confirm = (title: string, body: ComponentChildren, label: string) =>
    new Promise<boolean>((reply) =>
      setDialog(
        <Dialog title={title} onClose={() => reply(false)}>
          {body}
          <div class="actions">
            <button onClick={() => reply(false)}>Cancel</button>
            <ActionButton class="primary" onAct={() => reply(true)}>
              {label}
            </ActionButton>
          </div>
        </Dialog>,
      ),
    ).finally(() => setDialog(null));
  // The question may leave the page, or give way to another, while the person thinks.
  const isAsking = useRef(false);
  isAsking.current = Boolean(dialog);
  useEffect(() => () => void (isAsking.current && announce(WITHDRAWN)), []);
  return [dialog, confirm] as const;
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
