import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";

import { Choices, type Question, type QuestionRow, useQuestions } from "../shared/views/Questions";
import { type Keys, useKeys } from "./keys";

/** Questions as cards, with a cursor for answering them by key. `children` shows if there are none. */
export function Queue({
  questions,
  children,
}: {
  questions: Question[];
  children?: ComponentChildren;
}) {
  const rows = useQuestions(questions, true);
  const [cursor, setCursor] = useState(0);
  const answeredByKey = useRef<number[]>([]).current;
  const list = useRef<HTMLOListElement>(null);
  const current = rows[cursor];

  function moveTo(index: number) {
    if (!(index in rows)) return;
    setCursor(index);
    list.current?.children[index]?.scrollIntoView({ block: "nearest" });
  }
  function undo() {
    // After an answer by key, the cursor has already moved on from the row to be undone.
    const index = current?.op ? cursor : answeredByKey.findLast((each) => rows[each]?.op);
    void rows[index ?? -1]?.takeBack();
    moveTo(index ?? cursor);
  }
  const keys: Keys = {
    j: () => moveTo(cursor + 1),
    k: () => moveTo(cursor - 1),
    u: undo,
    o: () => list.current?.children[cursor]?.querySelector("a")?.click(),
  };
  for (const choice of current?.isOpen ? current.choices : []) {
    keys[choice.shortcut ?? ""] = (event) => {
      if (event.repeat) return; // A key that is held down must not answer the whole queue.
      void current?.choose(choice);
      answeredByKey.push(cursor);
      moveTo(rows.findIndex((row, index) => index > cursor && row.isOpen));
    };
  }
  useKeys(keys);

  const card = (row: QuestionRow, index: number) => (
    <li
      key={row.id}
      class={row.outcome ? "card answered" : "card"}
      aria-current={index === cursor}
      onClick={() => setCursor(index)}
      onFocusIn={() => setCursor(index)}
    >
      {row.body}
      <Choices row={row} showsKeys />
    </li>
  );
  return (
    <div class="review">
      <ol ref={list}>{rows.map(card)}</ol>
      {!questions.length && children}
    </div>
  );
}
