/** Things that wait for the person's verdict. One that is answered leaves, and a toast offers Undo. */
import type { ComponentChildren } from "preact";

import { useAction } from "../hooks";
import { useHost } from "../host";
import type { Receipt } from "../writes";
import { ActionButton, Problem, Section } from "./parts";
import { announce } from "./Toast";

export interface Choice {
  label: string;
  /** The key that picks it in the web view. */
  shortcut?: string;
  isFinal?: boolean;
  /** Gives null if the person thought better of it. */
  act(): Promise<Receipt | null>;
}

export interface Question {
  id: string;
  body: ComponentChildren;
  choices: Choice[];
}

/** The buttons of one question. They rest until the daemon's next answer is on show. */
export function Choices({ choices }: Pick<Question, "choices">) {
  const { client } = useHost();
  const action = useAction();
  const choose = async ({ act, label }: Choice) => {
    const receipt = await act().finally(() => client.refresh());
    if (receipt) announce(`Done: ${label}.`, receipt);
  };
  return (
    <div class="lp-choices">
      {choices.map((each) => (
        <ActionButton data-key={each.shortcut} onAct={() => action.run(() => choose(each))}>
          {each.label} {each.isFinal && <span class="lp-final">(cannot be undone)</span>}
        </ActionButton>
      ))}
      <Problem failure={action.failure} />
    </div>
  );
}

export function QuestionSection(props: { title: string; class?: string; questions: Question[] }) {
  const rows = props.questions.map(({ id, body, choices }) => (
    <li key={id}>
      {body}
      <Choices choices={choices} />
    </li>
  ));
  return <Section title={props.title} class={props.class} rows={rows} />;
}
