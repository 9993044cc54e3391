/** The places where two devices changed the same words of a note, to be settled one at a time. */
import type { Params, Result } from "../api";
import { useQuery, useStatus } from "../hooks";
import { useHost } from "../host";
import type { Failure } from "../rpc";
import { write } from "../writes";
import { Highlighted, Problem } from "./parts";
import { type Choice, type Question, QuestionSection } from "./Questions";

type Dispute = Result<"sync_preview">["disputes"][number];
type Side = Dispute["sides"][number];

/** Gives a question for each dispute of a conflict, which `copy` names by its second file. */
export function useDisputes(copy: string | undefined): {
  questions: Question[];
  failure?: Failure;
} {
  const host = useHost();
  const { answer, failure } = useQuery("sync_preview", copy ? { copy } : null);

  const keeping = (keep: Params<"sync_resolve">["keep"], dispute?: string) => () =>
    write(host, "sync_resolve", { path: copy ?? "", keep, dispute });

  function choicesFor({ dispute, sides, can_keep_both }: Dispute): Choice[] {
    const ownSide = sides.find((side) => side.is_this_device) ?? sides[0];
    const choices = sides.map((side) => ({
      label: `Keep ${side.device}`,
      shortcut: side === ownSide ? "m" : "t",
      outcome: `Kept the words from ${side.device}.`,
      act: keeping(side.keep, dispute),
    }));
    const effect = can_keep_both ? undefined : "Each stays in a file of its own";
    const both = { label: "Keep both", shortcut: "b", effect, outcome: "Kept both." };
    return [...choices, { ...both, act: keeping("both", dispute) }];
  }

  const questions: Question[] = (answer?.disputes ?? []).map((dispute) => ({
    id: dispute.dispute,
    body: <div class="lp-sides">{dispute.sides.map(sideOf)}</div>,
    choices: choicesFor(dispute),
  }));
  if (answer?.disputes.length === 0) {
    questions.push({
      id: "copy",
      body: <div>Nothing is in dispute any more, but the note’s second copy is still there.</div>,
      choices: [{ label: "Remove the copy", outcome: "Removed the copy.", act: keeping("mine") }],
    });
  }
  // The copy goes away with its last dispute, which is no failure.
  return { questions, failure: failure?.code === "not_found" ? undefined : failure };
}

function sideOf({ device, is_this_device, text, highlights }: Side) {
  return (
    <div class={is_this_device ? "lp-side lp-own" : "lp-side"}>
      <div class="lp-label">
        {device} {is_this_device && <span class="lp-muted">(this device)</span>}
      </div>
      <div dir="auto">
        {text ? <Highlighted text={text} highlights={highlights} /> : <i>No text to show</i>}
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
