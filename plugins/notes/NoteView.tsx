import { useCallback, useLayoutEffect, useRef, useState } from "preact/hooks";

import { all, blockAtLine } from "./dom";
import type { Library, Note } from "./library";
import { loadMedia, renderNote } from "./render";

export type Lines = [first: number, last: number];

interface Props {
  note: Note;
  library: Library;
  /** A heading that stands above the view. If the note begins with the same, that is left out. */
  title?: string;
  /** The line to highlight. */
  line?: number;
  /** In a canvas, which has no lines, the card with the most of these words is highlighted. */
  words?: string;
  /** Called with the highlighted block, whenever another place is asked for. */
  onHighlight?(lines: Lines, block: HTMLElement): void;
}

/** Shows a note or a canvas as its app would. */
export function NoteView({ note, library, title, line, words, onHighlight }: Props) {
  const shownPlace = useRef("");
  const render = useCallback(() => renderNote(note, library, title), [note, library, title]);
  const { frame, content, problem } = useRendered(render, library);

  useLayoutEffect(() => {
    const block = content && (cardWith(content, words) ?? blockAtLine(content, line ?? 0));
    if (!block || block.hidden) return;
    block.setAttribute("aria-current", "true");
    for (const fold of content.querySelectorAll("details")) fold.open ||= fold.contains(block);
    const place = `${line} ${words}`;
    const first = Number(block.dataset.line);
    if (place !== shownPlace.current)
      onHighlight?.([first, Number(block.dataset.lastLine ?? first)], block);
    shownPlace.current = place;
    return () => block.removeAttribute("aria-current");
  }, [content, line, words]);

  function onClick(event: MouseEvent) {
    const tick = (event.target as HTMLElement).closest("input")?.dataset.tick;
    if (!tick) return followFootnote(event);
    event.preventDefault(); // The box changes only once the note has.
    if (event.detail <= 1) library.tick?.(JSON.parse(tick));
  }
  return (
    <>
      {problem && (
        <p class="lp-problem" role="alert">
          {note.path} cannot be shown: {problem}
        </p>
      )}
      <div class="rendered" ref={frame} aria-busy={!content && !problem} onClick={onClick} />
      {content && library.drawQueries?.(content, note.flavor)}
    </>
  );
}

/** Fills `frame` with what `render` makes, and again whenever that is another function. */
export function useRendered(render: () => Promise<HTMLElement>, library: Library) {
  const frame = useRef<HTMLDivElement>(null);
  const shownHtml = useRef("");
  const [shown, setShown] = useState<{ content?: HTMLElement; problem?: string }>({});
  useLayoutEffect(() => {
    let isCurrent = true;
    render().then(
      (content) => {
        // Most saves are of other notes, and must not reload pictures or fold callouts again.
        if (!isCurrent || content.outerHTML === shownHtml.current) return;
        shownHtml.current = content.outerHTML;
        if (frame.current) replaceContent(frame.current, content);
        setShown({ content });
        void loadMedia(content, library);
      },
      ({ message }: Error) => {
        if (!isCurrent) return;
        shownHtml.current = "";
        setShown((before) => ({ ...before, problem: message }));
      },
    );
    return () => void (isCurrent = false);
  }, [render]);
  return { frame, ...shown };
}

/** While a note has the same folds and boxes, those that are open and the focus stay as they are. */
function replaceContent(frame: HTMLElement, content: HTMLElement): void {
  const [before = [], after = []] = [frame, content].map((root) =>
    all(root, ":is(details, [data-tick]):not([data-query] *)"),
  );
  const focused = before.indexOf(document.activeElement as HTMLElement);
  frame.replaceChildren(content);
  if (before.length !== after.length) return;
  before.forEach((old, n) => after[n]?.toggleAttribute("open", old.hasAttribute("open")));
  after[focused]?.focus({ preventScroll: true });
}

function cardWith(content: HTMLElement, words = ""): HTMLElement | undefined {
  const wanted = words.toLowerCase().split(" ").filter(Boolean);
  const hits = (card: HTMLElement) =>
    wanted.filter((word) => card.textContent.toLowerCase().includes(word)).length;
  return all(content, ".canvas-card, .canvas-group")
    .filter(hits)
    .sort((one, other) => hits(other) - hits(one))[0];
}

/** The address bar's fragment names the page, so a jump to a footnote must leave it alone. */
function followFootnote(event: MouseEvent): void {
  const link = (event.target as Element).closest(".footnote-ref a, .footnote-backref");
  if (!link) return;
  event.preventDefault();
  const id = `user-content-${link.getAttribute("href")?.slice(1)}`; // The sanitiser adds the prefix.
  const target = all(event.currentTarget as HTMLElement, "[id]").find((each) => each.id === id);
  target?.scrollIntoView({ block: "center" });
  (target?.querySelector<HTMLElement>(".footnote-backref") ?? target)?.focus();
}
