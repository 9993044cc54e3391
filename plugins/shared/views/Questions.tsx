/** Things that wait for the person's verdict. One that is answered leaves, and a toast offers Undo. */
import type { ComponentChildren } from "preact";

import type { Item, Params } from "../api";
import type { Host } from "../host";
import { write } from "../writes";
import { useConfirm } from "./Dialog";
import { Section } from "./parts";
import { type Choice, WriteButtons } from "./Toast";

export interface Question {
  id: string;
  /** Repeated when a choice that cannot be taken back asks once more. */
  title?: ComponentChildren;
  body: ComponentChildren;
  choices: Choice[];
}

export function verdictsOn(item: Partial<Item> & Pick<Item, "item">, host: Host): Choice[] {
  const words = Object.entries({ accept: item.accept, ...item.others, reject: item.reject });
  return (words as [Params<"review">["verdict"], string][])
    .filter(([, label]) => label)
    .map(([verdict, label]) => ({
      label,
      shortcut: ({ accept: "a", reject: "r" } as Record<string, string>)[verdict],
      isFinal: item.final?.includes(verdict),
      act: () => write(host, "review", { item: item.item, verdict, seen: item.seen }),
    }));
}

export function Choices({ title, choices }: Pick<Question, "title" | "choices">) {
  const [dialog, confirm] = useConfirm();
  const warning = [<p dir="auto">{title}</p>, <p class="lp-final">This cannot be undone.</p>];
  const askFirst = async ({ label, act }: Choice) =>
    (await confirm(`${label}?`, warning, label)) ? act() : null;
  const guarded = (each: Choice) => (each.isFinal ? { ...each, act: () => askFirst(each) } : each);
  return (
    <div class="lp-choices">
      <WriteButtons choices={choices.map(guarded)} />
      {dialog}
    </div>
  );
}

export function QuestionSection(props: { title: string; class?: string; questions: Question[] }) {
  const rows = props.questions.map((question) => (
    <li key={question.id}>
      {question.body}
      <Choices {...question} />
    </li>
  ));
  return <Section title={props.title} class={props.class} rows={rows} />;
}
