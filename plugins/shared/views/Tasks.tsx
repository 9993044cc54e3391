import { useRef } from "preact/hooks";

import type { Task } from "../api";
import { MAX_ROWS, useAction, useQuery } from "../hooks";
import { useHost } from "../host";
import { plainText } from "../text";
import { undo, write } from "../writes";
import { Due, Link, Prose, Section } from "./parts";
import { announce } from "./Toast";

const DUE_DATE = /📅\s*[\d-]{10}/u; // The row shows it on a line of its own.
const idOf = ({ path, line, text }: Task) => `${path}\n${line}\n${text}`;

interface Props {
  tasks: Task[];
  /** In a view of the past, nothing can be ticked. */
  isReadOnly?: boolean;
  onMore?: (() => void) | false;
}

/** Lists the daemon's open tasks. One that is ticked here keeps its place, to be unticked. */
export function Tasks({ tasks, isReadOnly, onMore }: Props) {
  const places = useRef(new Map<string, [number, Task]>()).current;
  const listed = [...tasks];
  for (const [id, [place, task]] of [...places].sort(([, [a]], [, [b]]) => a - b))
    if (!tasks.some((each) => idOf(each) === id)) listed.splice(place, 0, task);
  const rows = listed.map((task, place) => (
    <TaskRow
      key={idOf(task)}
      task={task}
      isOpen={tasks.includes(task)}
      isReadOnly={isReadOnly}
      keep={(isKept) =>
        isKept ? places.set(idOf(task), [place, task]) : places.delete(idOf(task))
      }
    />
  ));
  return <Section title="Tasks" rows={rows} onMore={onMore} />;
}

type RowProps = { task: Task; isOpen: boolean; isReadOnly?: boolean; keep(isKept: boolean): void };

/** A task may also leave the list by being deleted, reworded or moved on, so its note is asked. */
function TaskRow({ task, isOpen, isReadOnly, keep }: RowProps) {
  const host = useHost();
  const action = useAction();
  const inNote = useQuery(
    "match",
    isOpen ? null : { tasks: "all", folder: task.path, limit: MAX_ROWS },
  );
  const words = task.text.replace(/ \^[\w-]+$/, ""); // A date of completion goes before a block's id.
  const [ticked] = (inNote.isLoading ? [] : (inNote.answer?.tasks ?? []))
    .filter(({ done, text }) => done && text.startsWith(words))
    .sort((a, b) => Math.abs(a.line - task.line) - Math.abs(b.line - task.line));
  const { path, line, text, due, overdue, note, state } = ticked ?? task;
  // `op` is the write that ticked it. A click is ignored during a write, so the row waits for that.
  const row = useRef<{ isDone?: boolean; op?: string | null }>({}).current;
  if (!action.isBusy && !inNote.isLoading) {
    row.isDone = Boolean(ticked);
    if (isOpen) row.op = null;
    else if (!ticked) return (keep(false), null);
  }
  const { isDone = false } = row;

  async function toggle() {
    keep(true);
    const receipt = await (
      row.op
        ? undo(host, row.op)
        : write(host, "edit_note", { path, line, task: text, done: !isDone })
    ).catch((failure: Error) => ({ op: null, paths: [], reason: failure.message }));
    if (!receipt.op && !isDone) keep(false);
    await host.client.refresh();
    row.op = isDone ? null : receipt.op;
    announce(isDone ? "Unticked." : "Ticked.", receipt);
  }
  function onClick(event: MouseEvent) {
    event.preventDefault();
    if (event.detail < 2 && !inNote.isLoading) void action.run(toggle);
  }
  return (
    <li class={isDone ? "lp-task lp-done" : "lp-task"}>
      <input
        type="checkbox"
        aria-label={plainText(text)}
        checked={isDone}
        disabled={isReadOnly}
        onClick={onClick}
      />
      <div>
        <Link to={{ path, line }}>
          <Prose text={due ? text.replace(DUE_DATE, "") : text} />
        </Link>
        <div class="lp-muted">
          {state === "in_progress" && !isDone && "in progress · "}
          <Due date={due} isOverdue={overdue && !isDone} />
          {note}
        </div>
      </div>
    </li>
  );
}
