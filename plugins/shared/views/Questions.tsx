/**
 * Lists of things that wait for the person's verdict.
 *
 * A row stays in its place after it is answered, and says there what happened. So a second click
 * can never land on the next question.
 */
import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";

import { useStableList } from "../hooks";
import { useHost } from "../host";
import { asFailure, type Failure } from "../rpc";
import { type Receipt, report, undo, undoable } from "../writes";
import { ActionButton, Problem, Section } from "./parts";

export interface Choice {
  label: string;
  /** The key that picks it in the web view. */
  shortcut?: string;
  /** What it will do. */
  effect?: string;
  /** What to say once it is done. */
  outcome: string;
  act(): Promise<Receipt>;
}

export interface Question {
  id: string;
  body: ComponentChildren;
  choices: Choice[];
}

interface Progress {
  isBusy?: boolean;
  outcome?: string;
  op?: string | null;
  failure?: Failure;
}

export interface QuestionRow extends Question, Progress {
  /** Whether it can be answered now. */
  isOpen: boolean;
  choose(choice: Choice): Promise<void>;
  takeBack(): Promise<void>;
}

/** Without `keepsAll`, a question that was settled somewhere else leaves the list. */
export function useQuestions(questions: Question[], keepsAll: boolean): QuestionRow[] {
  const host = useHost();
  // This is a ref, so that a second key press before the next render already sees the first.
  const progress = useRef(new Map<string, Progress>()).current;
  const [, setRenders] = useState(0);

  async function advance(id: string, job: () => Promise<Progress>) {
    const before = progress.get(id);
    const set = (now: Progress) => (progress.set(id, now), setRenders((count) => count + 1));
    set({ ...before, isBusy: true, failure: undefined });
    set(await job().catch((error) => ({ ...before, failure: asFailure(error) })));
    await host.client.refresh();
  }

  return useStableList(
    questions,
    ({ id }) => id,
    (id) => keepsAll || progress.has(id),
  ).map(({ id, item, isGone }) => {
    const isOpen = () => !progress.get(id)?.isBusy && !progress.get(id)?.outcome;
    const isSettledElsewhere = isGone && !progress.has(id);
    return {
      ...item,
      ...(isSettledElsewhere ? { outcome: "This no longer waits for you." } : progress.get(id)),
      isOpen: isOpen() && !isSettledElsewhere,
      async choose({ act, outcome }) {
        if (!isOpen() || isSettledElsewhere) return;
        await advance(id, async () => {
          const receipt = await act();
          return { outcome: report(receipt, outcome), op: undoable(receipt) };
        });
      },
      async takeBack() {
        const { op, isBusy } = progress.get(id) ?? {};
        if (op && !isBusy) await advance(id, () => undo(host, op).then(() => ({})));
      },
    };
  });
}

/** The buttons of one question. Its outcome takes their place without changing the row's height. */
export function Choices({ row, showsKeys }: { row: QuestionRow; showsKeys?: boolean }) {
  return (
    <>
      <div class="lp-verdict">
        <div class="lp-choices" inert={Boolean(row.outcome)}>
          {row.choices.map((choice) => (
            <p>
              <ActionButton onAct={() => row.choose(choice)}>
                {choice.label} {showsKeys && choice.shortcut && <kbd>{choice.shortcut}</kbd>}
              </ActionButton>
              {choice.effect && <span class="lp-muted">{choice.effect}</span>}
            </p>
          ))}
        </div>
        <p class="lp-outcome" role="status" hidden={!row.outcome}>
          <span>{row.outcome}</span>
          {row.op && (
            <ActionButton onAct={row.takeBack}>Undo {showsKeys && <kbd>u</kbd>}</ActionButton>
          )}
        </p>
      </div>
      <Problem failure={row.failure} />
    </>
  );
}

export function QuestionSection(props: { title: string; class?: string; questions: Question[] }) {
  const [isHovered, setHovered] = useState(false);
  const rows = useQuestions(props.questions, isHovered).map((row) => (
    <li key={row.id}>
      {row.body}
      <Choices row={row} />
    </li>
  ));
  return <Section title={props.title} class={props.class} rows={rows} onHover={setHovered} />;
}
