/** Shows the content of one file, in the way that suits its kind. */
import type { ComponentProps } from "preact";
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
import { Attachment } from "./Attachment";

/** The file that the page of an `id` last showed, by which it is found again after a rename. */
export const lastSeen = new Map<string, { path: string; digest?: string }>();

interface Props extends Route {
  path: string;
  /** The page's own heading, which the note need not repeat. */
  title?: string;
}

export function FileView({ path, at, ...props }: Props) {
  const [found, setFound] = useState<{ lines: Lines; isRow: boolean }>();
  const lost = props.lost?.split("-").map(Number) as Lines | undefined;
  const kind = kindOf(path);
  function onHighlight(lines: Lines, block: HTMLElement) {
    setFound({ lines, isRow: block.matches("tr") });
    keepInView();
  }
  const lines = lost ?? (props.line ? found?.lines : undefined);
  return (
    <>
      {at && <PastBanner path={path} at={at} lines={lines} isRow={found?.isRow} />}
      {kind === "note" || kind === "canvas" || kind === "base" ? (
        <Text {...props} path={path} at={at} onHighlight={onHighlight} />
      ) : (
        <Attachment path={path} at={at} page={Number(props.sheet) || 1} />
      )}
    </>
  );
}

type TextProps = Omit<Props, "page"> & Pick<ComponentProps<typeof NoteView>, "onHighlight">;

/** With `only`, all other lines are left blank, so that those keep their numbers. */
export function Text({ id, path, at, line, only, ...view }: TextProps & { only?: number[] }) {
  const query = useQuery("document", { path, at });
  const { answer } = query;
  const library = useLibrary(at);
  const note = useMemo(() => {
    if (!answer || !only) return answer && noteOf(answer);
    const kept = answer.text
      .split("\n")
      .map((each, n) => (only.includes(n + 1) ? each.trim() : ""));
    return noteOf({ ...answer, text: kept.join("\n"), queries: undefined });
  }, [answer, only?.join()]);
  if (id && answer && !at) lastSeen.set(id, { path: answer.path, digest: answer.digest });
  return (
    <Loaded query={{ ...query, answer: note }}>
      {(note) => [
        <NoteView {...view} note={note} library={library} line={Number(line) || undefined} />,
        answer?.truncated && (
          <p class="note">The rest is too long to show. Open it in your editor.</p>
        ),
      ]}
    </Loaded>
  );
}

/** Says that an old version is on show, and offers to bring back all of it or the highlighted part. */
function PastBanner(props: { path: string; at: string; lines?: Lines; isRow?: boolean }) {
  const { path, at, lines } = props;
  const noun = props.isRow && lines?.[0] === lines?.[1] ? "row" : "paragraph";
  const whole = kindOf(path) === "note" ? "note" : "file";
  const toPresent = () => replaceRoute({ at: undefined, line: undefined, lost: undefined });
  const now = useQuery("whereabouts", { path }).answer;
  // Only the whole is offered of a deleted note, and of one whose name another has taken.
  const part = now && !now.deleted && lines;
  const asked = whole === "note" && now && !now.deleted && { path, commit: at, to_restore: true };
  const preview = useQuery("version_diff", asked && part ? { ...asked, lines } : null).answer;
  const { answer: all, failure } = useQuery("version_diff", asked || null);
  const isTaken = failure?.code === "not_found";
  return (
    <div class="banner">
      <span>
        {now?.deleted && "This file was deleted. "}
        {all?.lines.length === 0 ? "It read as it does now." : "This is an earlier version."}
        {isTaken && " Another note has its name now, so it would come back beside that."}
      </span>
      {part && preview && (
        <RestoreButton
          params={{ path, at, lines }}
          label={`Restore this ${noun}`}
          outcome={`Put the ${noun} back where it stood.`}
          onRestored={toPresent}
        />
      )}
      <RestoreButton
        params={{ path, at, seen: all?.seen }}
        disabled={all?.lines.length === 0}
        label={now?.deleted ? "Restore it" : `Restore the whole ${whole}`}
        outcome={
          now?.deleted ? `Restored ${path}.` : "Restored that version. No text has left history."
        }
        onRestored={toPresent}
      />
      {preview && <DiffLines diff={preview} />}
      <details hidden={!all?.lines.length}>
        <summary>What restoring the whole note changes</summary>
        {all && <DiffLines diff={all} />}
      </details>
    </div>
  );
}
