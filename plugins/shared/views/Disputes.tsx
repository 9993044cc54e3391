/** The places where two devices changed the same words of a note, to be settled one at a time. */
import type { Params, Result } from "../api";
import { kindOf } from "../files";
import { useQuery, useStatus } from "../hooks";
import { useHost } from "../host";
import { write } from "../writes";
import { Highlighted, Link, Problem } from "./parts";
import { type Question, QuestionSection } from "./Questions";
import type { Choice } from "./Toast";

type Dispute = Result<"sync_preview">["disputes"][number];
type Side = Dispute["sides"][number];

/** Gives a question for each dispute of a conflict, which `copy` names by its second file. */
export function useDisputes(copy: string | undefined) {
  const host = useHost();
  const { answer, failure } = useQuery("sync_preview", copy ? { copy } : null);

  const keeping =
    (keep: Params<"sync_resolve">["keep"], dispute?: string, seen = "") =>
    () =>
      write(host, "sync_resolve", { path: copy ?? "", keep, dispute, seen });

  function choicesFor({ dispute, sides, can_keep_both, seen }: Dispute): Choice[] {
    const ownSide = sides.find((side) => side.is_this_device) ?? sides[0];
    const choices = sides.map((side) => ({
      label: `Keep ${side.device}’s`,
      shortcut: side === ownSide ? "m" : "t",
      act: keeping(side.keep, dispute, seen),
    }));
    const label = can_keep_both ? "Keep both" : "Keep both, each in a file of its own";
    return [...choices, { label, shortcut: "b", act: keeping("both", dispute, seen) }];
  }

  const path = answer?.path ?? "";
  const questions: Question[] = (answer?.disputes ?? []).map((dispute) => ({
    id: dispute.dispute,
    body: (
      <>
        <Link to={{ path, line: dispute.line }} class="lp-muted">
          {dispute.heading ?? path}
          {answer?.lines && `, line ${dispute.line}`}
        </Link>
        <div class="lp-sides">
          {dispute.sides.map((side) => (
            <SideView {...side} file={side.keep === "mine" ? path : (copy ?? "")} />
          ))}
        </div>
      </>
    ),
    choices: choicesFor(dispute),
  }));
  if (answer?.disputes.length === 0) {
    questions.push({
      id: "copy",
      body: <div>Nothing is in dispute any more, but the note’s second copy is still there.</div>,
      choices: [{ label: "Remove the copy", act: keeping("mine") }],
    });
  }
  // The copy goes away with its last dispute, which is no failure.
  return { questions, failure: failure?.code === "not_found" ? undefined : failure };
}

function SideView({ device, is_this_device, text, highlights, file }: Side & { file: string }) {
  const picture = useQuery("attachment", kindOf(file) === "img" ? { path: file } : null).answer;
  const source = picture && `data:${picture.media_type};base64,${picture.content}`;
  return (
    <div class={is_this_device ? "lp-side lp-own" : "lp-side"}>
      <div class="lp-label">
        {device} {is_this_device && <span class="lp-muted">(this device)</span>}
      </div>
      <div dir="auto">
        {source && <img src={source} alt={`The picture from ${device}`} />}
        {!source && (text ? <Highlighted text={text} highlights={highlights} /> : <i>No text</i>)}
      </div>
    </div>
  );
}

/** Shows the disputes of one note, if it has any. */
export function NoteDisputes({ path }: { path: string }) {
  const conflict = useStatus()?.sync.conflicts.find((each) => each.path === path);
  const { questions, failure } = useDisputes(conflict?.copy);
  return (
    <>
      <QuestionSection title="Two devices changed this" class="lp-warning" questions={questions} />
      <Problem failure={failure} />
    </>
  );
}
