/** Shows the content of one file, in the way that suits its kind. */
import { useMemo, useState } from "preact/hooks";

import { type Lines, NoteView } from "../../notes/NoteView";
import { kindOf } from "../../shared/files";
import { useQuery } from "../../shared/hooks";
import { RestoreButton } from "../../shared/views/RestoreButton";
import { DiffLines } from "../../shared/views/Versions";
import { noteOf, useLibrary } from "../library";
import { Loaded } from "../parts";
import { replaceRoute, type Route } from "../route";
import { keepInView } from "../scrolling";
import { Attachment, Pages } from "./Attachment";

/** The file that the page of an `id` last showed, by which it is found again after a rename. */
export const lastSeen = new Map<string | undefined, { path: string; digest?: string }>();

interface Props extends Route {
  path: string;
  /** The page's own heading, which the note need not repeat. */
  title?: string;
  hidesBanner?: boolean;
}

export function FileView(props: Props) {
  const { path, at, sheet } = props;
  const kind = kindOf(path);
  if (kind === "note" || kind === "canvas" || kind === "base") return <TextFile {...props} />;
  if (kind === "document") return <Pages path={path} at={at} page={Number(sheet) || 1} />;
  return <Attachment path={path} at={at} />;
}

function TextFile({ id, path, at, line, lost, words, title, hidesBanner }: Props) {
  const query = useQuery("document", { path, at });
  const library = useLibrary(at);
  const note = useMemo(() => query.answer && noteOf(query.answer), [query.answer]);
  const [highlighted, setHighlighted] = useState<{ lines: Lines; isRow: boolean }>();
  const lostLines = lost?.split("-").map(Number) as Lines | undefined;
  if (query.answer && !at)
    lastSeen.set(id, { path: query.answer.path, digest: query.answer.digest });
  const part = { ...highlighted, lines: lostLines ?? (line ? highlighted?.lines : undefined) };

  function onHighlight(lines: Lines, block: HTMLElement) {
    setHighlighted({ lines, isRow: block.matches("tr") });
    keepInView();
  }
  return (
    <Loaded query={query}>
      {({ truncated }) => (
        <>
          {at && !hidesBanner && <PastBanner path={path} at={at} {...part} />}
          {note && (
            <NoteView
              note={note}
              library={library}
              title={title}
              line={Number(line) || undefined}
              words={words}
              onHighlight={onHighlight}
            />
          )}
          {truncated && <p class="note">The rest is too long to show. Open it in your editor.</p>}
        </>
      )}
    </Loaded>
  );
}

/** Says that an old version is on show, and offers to bring back all of it or the highlighted part. */
function PastBanner(props: { path: string; at: string; lines?: Lines; isRow?: boolean }) {
  const { path, at, lines } = props;
  const noun = props.isRow && lines?.[0] === lines?.[1] ? "row" : "paragraph";
  const toPresent = () => replaceRoute({ at: undefined, line: undefined, lost: undefined });
  const now = useQuery("whereabouts", { path }).answer;
  // A part of a deleted note would come back as a note of its own, so only the whole is offered.
  const part = now && !now.deleted && lines;
  const preview = useQuery(
    "version_diff",
    part ? { path, commit: at, to_restore: true, lines } : null,
  ).answer;
  return (
    <div class="banner">
      <span>{now?.deleted ? "This note was deleted." : "This is an earlier version."}</span>
      {part && (
        <RestoreButton
          params={{ path, at, lines }}
          label={`Restore this ${noun}`}
          outcome={`Put the ${noun} back where it stood.`}
          onRestored={toPresent}
        />
      )}
      <RestoreButton
        params={{ path, at }}
        label="Restore the whole note"
        outcome="Restored that version. The text that it replaced stays in history."
        onRestored={toPresent}
      />
      {preview && <DiffLines diff={preview} />}
    </div>
  );
}
