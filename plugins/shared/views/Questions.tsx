/** Things that wait for the person's verdict. One that is answered leaves, and a toast offers Undo. */
import type { ComponentChildren } from "preact";

import { Section } from "./parts";
import { type Choice, WriteButtons } from "./Toast";

export type { Choice };

export interface Question {
  id: string;
  body: ComponentChildren;
  choices: Choice[];
}

export function Choices({ choices }: Pick<Question, "choices">) {
  return (
    <div class="lp-choices">
      <WriteButtons choices={choices} />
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
