import { useState } from "preact/hooks";

import type { Task } from "../api";
import { useAction, useStableList } from "../hooks";
import { useHost } from "../host";
import { plainPieces } from "../text";
import { type Undo, undoOf } from "../writes";
import { Link, Problem, Prose, Section } from "./parts";

const DUE_DATE = /📅\s*[\d-]{10}/u; // The row shows it on a line of its own.

interface Props {
  tasks: Task[];
  /** In a view of the past, nothing can be ticked. */
  isReadOnly?: boolean;
  onMore?: (() => void) | false;
}

/** Lists open tasks. A ticked one stays in its place, so that it can be unticked. */
export function Tasks({ tasks, isReadOnly, onMore }: Props) {
  const rows = useStableList(tasks, ({ path, text }) => `${path}\n${text}`);
  return (
    <Section
      title="Tasks"
      onMore={onMore}
      rows={rows.map(({ id, item, isGone }) => (
        <TaskRow key={id} task={item} isGone={isGone} isReadOnly={isReadOnly} />
      ))}
    />
  );
}

function TaskRow({
  task,
  isGone,
  isReadOnly,
}: {
  task: Task;
  isGone: boolean;
  isReadOnly?: boolean;
}) {
  const host = useHost();
  const action = useAction();
  const [ticked, setTicked] = useState<{ isDone: boolean; undo?: Undo }>();
  const { path, line, text, due, overdue, note } = task;
  const isDone = ticked?.isDone ?? false;

  async function toggle() {
    await host.save?.();
    if (isDone) await ticked?.undo?.();
    const receipt = isDone
      ? {}
      : await host.client.call("edit_note", { path, task: text, done: true });
    setTicked({ isDone: !isDone, undo: undoOf(host, receipt) });
  }

  return (
    <li class={isDone || (isGone && !ticked) ? "lp-task lp-done" : "lp-task"}>
      <input
        type="checkbox"
        aria-label={plainPieces(text)
          .map((piece) => piece.text)
          .join("")}
        checked={isDone !== action.isBusy}
        disabled={isReadOnly || (isGone && !ticked)}
        onClick={(event) =>
          event.detail > 1 || action.isBusy ? event.preventDefault() : action.run(toggle)
        }
      />
      <div>
        <Link to={{ path, line }}>
          <Prose text={due ? text.replace(DUE_DATE, "") : text} />
        </Link>
        <div class="lp-muted">
          {due && <span class={overdue ? "lp-overdue" : undefined}>due {due} · </span>}
          {note}
        </div>
        <Problem failure={action.failure} />
      </div>
    </li>
  );
}
