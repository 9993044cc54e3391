import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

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
  const frame = useRef<HTMLDivElement>(null);
  const shownHtml = useRef("");
  const shownPlace = useRef("");
  const [content, setContent] = useState<HTMLElement>();
  const [problem, setProblem] = useState("");

  useEffect(() => {
    let isCurrent = true;
    renderNote(note, library, title).then(
      (rendered) => {
        // Most saves are of other notes, and must not reload pictures or fold callouts again.
        if (!isCurrent || rendered.outerHTML === shownHtml.current) return;
        shownHtml.current = rendered.outerHTML;
        frame.current?.replaceChildren(rendered);
        setContent(rendered);
        setProblem("");
        void loadMedia(rendered, library);
      },
      (error: Error) => isCurrent && setProblem(`${note.path} cannot be shown: ${error.message}`),
    );
    return () => void (isCurrent = false);
  }, [note, library, title]);

  useLayoutEffect(() => {
    const block = content && (cardWith(content, words) ?? blockAtLine(content, line ?? 0));
    if (!block || block.hidden) return;
    block.setAttribute("aria-current", "true");
    for (
      let fold = block.closest("details");
      fold;
      fold = fold.parentElement?.closest("details") ?? null
    )
      fold.open = true;
    const place = `${line} ${words}`;
    const first = Number(block.dataset.line);
    if (place !== shownPlace.current)
      onHighlight?.([first, Number(block.dataset.lastLine ?? first)], block);
    shownPlace.current = place;
    return () => block.removeAttribute("aria-current");
  }, [content, line, words]);

  return (
    <>
      {problem && (
        <p class="lp-problem" role="alert">
          {problem}
        </p>
      )}
      <div class="rendered" ref={frame} aria-busy={!content && !problem} onClick={followFootnote} />
      {content && library.drawQueries?.(content, note.flavor)}
    </>
  );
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
