/** The small components that all the views are built from. */
import type { ComponentChildren, ComponentProps } from "preact";

import type { Entity, Span } from "../api";
import { type Target, useHost } from "../host";
import type { Failure } from "../rpc";
import { displayName, plainPieces, splitAt } from "../text";

type Quoted = {
  path: string;
  line: number;
  text: string;
  page?: number | null;
  highlights?: Span[];
};

/** Shows a message from the daemon, with the commands that it has in backticks as code. */
export function Message({ text }: { text: string }) {
  return <>{text.split("`").map((piece, n) => (n % 2 ? <code>{piece}</code> : piece))}</>;
}

export function Notices({ of = [] }: { of?: string[] }) {
  return of.map((text) => (
    <div class="lp-muted">
      <Message text={text} />
    </div>
  ));
}

export function Problem({ failure }: { failure?: Failure }) {
  if (!failure) return null;
  return (
    <p class="lp-problem" role="alert">
      <Message text={failure.message} />
    </p>
  );
}

/** Shows an entity's type, status and flags. */
export function Badges({ entity }: { entity: Pick<Entity, "type" | "status" | "flags"> }) {
  const states = new Set([entity.status ?? [], entity.flags ?? []].flat());
  return (
    <>
      {" "}
      {entity.type && !entity.status && <span class="lp-badge">{entity.type}</span>}
      {[...states].map((state) => (
        <span class={`lp-badge lp-${state}`}>{state}</span>
      ))}
    </>
  );
}

/** Begins a row's details with the day by which something that is still open should be done. */
export function Due({ date, isOverdue }: { date: string | null; isOverdue?: boolean }) {
  if (!date) return null;
  const isLate = isOverdue ?? new Date(`${date.slice(0, 10)}T24:00`) <= new Date();
  const text = `due ${date}${isLate ? ", overdue" : ""} · `;
  return <span class={isLate ? "lp-overdue" : undefined}>{text}</span>;
}

/** Shows a text exactly as it is written, with some spans highlighted. */
export function Highlighted({ text, highlights }: { text: string; highlights: Span[] }) {
  return <>{splitAt(text, highlights).map((part, n) => (n % 2 ? <mark>{part}</mark> : part))}</>;
}

/** Shows a few lines of a note as plain prose, without their Markdown. */
export function Prose({ text, highlights }: { text: string; highlights?: Span[] }) {
  const pieces = plainPieces(text, highlights).map(({ text, isCode, isMarked }) => {
    const piece = isMarked ? <mark>{text}</mark> : text;
    return isCode ? <code>{piece}</code> : piece;
  });
  return <>{pieces}</>;
}

/** Opens a target. In an editor it is a `span`, since the apps restyle links and buttons. */
export function Link(props: { to: Target; class?: string; children: ComponentChildren }) {
  const host = useHost();
  const { to, children } = props;
  const open = (event: MouseEvent | KeyboardEvent) => host.open(to, event);
  const onKeyDown = (event: KeyboardEvent) => event.key === "Enter" && open(event);
  const [Tag, opening] = host.address
    ? (["a", { href: host.address(to) }] as const)
    : (["span", { role: "link", tabIndex: 0, onClick: open, onKeyDown }] as const);
  const title = to.path ? `${to.path}:${to.line ?? 1}` : undefined;
  return (
    <Tag {...opening} class={`lp-jump ${props.class ?? ""}`} dir="auto" title={title}>
      {children}
    </Tag>
  );
}

/** A row that names an entity and opens it, with a date or a count aside, and more below. */
export function EntityRow(props: {
  of: Pick<Entity, "label"> & Partial<Entity>;
  to?: Target;
  aside?: string | null;
  children?: ComponentChildren;
}) {
  return (
    <li class="lp-entity">
      {props.aside && <span class="lp-muted lp-aside">{props.aside}</span>}
      <Link to={props.to ?? props.of} class="lp-label">
        {displayName(props.of)}
      </Link>
      <Badges entity={props.of} />
      {props.children}
    </li>
  );
}

/** A note that speaks of something, with the lines in which it does. */
export function mentionRow(label: string, path: string, quotes: Quoted[]) {
  return (
    <EntityRow of={{ label, path, line: quotes[0]?.line }}>
      {quotes.map((quote) => (
        <Quote of={quote} />
      ))}
    </EntityRow>
  );
}

/** Shows a quote from a note, which opens the note at that line. */
export function Quote(props: { of: Quoted; class?: string }) {
  const { path, line, page, text, highlights } = props.of;
  if (!text.trim()) return null;
  return (
    <Link to={{ path, line, page, words: text.slice(0, 100) }} class={props.class ?? "lp-quote"}>
      <Prose text={text} highlights={highlights} />
    </Link>
  );
}

/** A button for something that must happen once. It ignores the second click of a double click. */
export function ActionButton({ onAct, ...rest }: ComponentProps<"button"> & { onAct(): unknown }) {
  return <button {...rest} onClick={(event) => event.detail > 1 || onAct()} />;
}

/** A titled list that can be folded. It is absent while it has no rows. */
export function Section(props: {
  title: string;
  rows: ComponentChildren[];
  class?: string;
  isFolded?: boolean;
  onMore?: (() => void) | false;
  /** Shown above the rows. */
  children?: ComponentChildren;
}) {
  if (!props.rows.length) return null;
  return (
    <details
      class={`lp-section ${props.class ?? ""}`}
      aria-label={props.title}
      open={!props.isFolded}
    >
      <summary>{props.title}</summary>
      {props.children}
      <ul>{props.rows}</ul>
      {props.onMore && <button onClick={props.onMore}>Show more</button>}
    </details>
  );
}

/** A row of buttons, of which one is chosen. */
export function Tabs<Name extends string>(props: {
  label: string;
  names: readonly Name[];
  chosen: Name | undefined;
  onChoose(name: Name): void;
}) {
  return (
    <div class="lp-tabs" role="group" aria-label={props.label}>
      {props.names.map((name) => (
        <button aria-pressed={name === props.chosen} onClick={() => props.onChoose(name)}>
          {name}
        </button>
      ))}
    </div>
  );
}

/** A key handler with which the up and down arrows move the focus among links and buttons. */
export function moveFocusByArrows(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const root = event.currentTarget as HTMLElement;
  if (!step) return;
  const stops = [...root.querySelectorAll<HTMLElement>(".lp-jump, summary, button:enabled")].filter(
    (each) => each.matches("summary") || !each.closest("details:not([open]), [inert], [hidden]"),
  );
  stops[stops.indexOf(event.target as HTMLElement) + step]?.focus();
  event.preventDefault();
}
