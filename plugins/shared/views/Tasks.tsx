import { useEffect, useRef, useState } from "preact/hooks";

import type { Task } from "../api";
import { MAX_ROWS, useAction, useQuery } from "../hooks";
import { useHost } from "../host";
import { plainText } from "../text";
import { undo, write } from "../writes";
import { Due, Link, Problem, Prose, Section } from "./parts";
import { announce } from "./Toast";

const DUE_DATE = /📅\s*[\d-]{10}/u; // The row shows it on a line of its own.
const nameOf = ({ path, text }: Task) => `${path}\n${text}`;

interface Props {
  tasks: Task[];
  /** In a view of the past, nothing can be ticked. */
  isReadOnly?: boolean;
  onMore?: (() => void) | false;
}

/**
 * Lists open tasks. Each holds the place where it first showed, so that none moves under the
 * pointer, and one that is ticked here stays, so that it can be unticked.
 */
export function Tasks({ tasks, isReadOnly, onMore }: Props) {
  const seen = useRef(new Map<string, Task>()).current;
  const touched = useRef(new Set<string>()).current;
  const [isHovered, setHovered] = useState(false);
  // Tasks with the same words are told apart by their lines, also once one of them has gone.
  const twins = useRef(new Set<string>()).current;
  const names = new Set<string>();
  for (const name of tasks.map(nameOf)) (names.has(name) ? twins : names).add(name);
  const idOf = (task: Task) => nameOf(task) + (twins.has(nameOf(task)) ? `\n${task.line}` : "");
  const open = new Set(tasks.map(idOf));
  for (const task of tasks) seen.set(idOf(task), task);
  if (!isHovered)
    for (const id of seen.keys()) if (!open.has(id) && !touched.has(id)) seen.delete(id);
  const rows = [...seen].map(([id, task]) => (
    <TaskRow
      key={id}
      task={task}
      isTicked={!open.has(id) && touched.has(id)}
      isDisabled={isReadOnly || (!open.has(id) && !touched.has(id))}
      onTouch={() => touched.add(id)}
    />
  ));
  return <Section title="Tasks" rows={rows} onMore={onMore} onHover={setHovered} />;
}

type RowProps = { task: Task; isTicked: boolean; isDisabled: boolean; onTouch(): void };

/** A tick may only move a task on to its next date or status, so the daemon's list has the say. */
function TaskRow({ task, isTicked, isDisabled, onTouch }: RowProps) {
  const host = useHost();
  const action = useAction();
  const { path, line, text, due, overdue, note, state } = task;
  // The write that ticked it, unless that was done somewhere else.
  const op = useRef<string | null>(null);
  const wanted = useRef(false);
  useEffect(() => void (isTicked || (op.current = null)), [isTicked]);

  // A task also leaves the list of open ones when it is deleted.
  const inNote = useQuery(
    "match",
    isTicked ? { tasks: "all", folder: path, limit: MAX_ROWS } : null,
  );
  const words = text.replace(/ \^[\w-]+$/, ""); // A date of completion goes before a block's id.
  if (inNote.answer?.tasks.some((each) => each.text.startsWith(words)) === false) return null;

  async function toggle() {
    onTouch();
    wanted.current = !isTicked;
    const receipt = await (isTicked && op.current
      ? undo(host, op.current)
      : write(host, "edit_note", { path, line, task: text, done: !isTicked }));
    op.current = isTicked ? null : receipt.op;
    if (receipt.reason) announce("", receipt);
    await host.client.refresh();
  }
  function onClick(event: MouseEvent) {
    if (event.detail > 1 || action.isBusy) event.preventDefault();
    else void action.run(toggle);
  }

  // A click is ignored during a write, so the row must not look finished before that.
  const isDone = action.isBusy ? !wanted.current : isTicked;
  return (
    <li class={isDone ? "lp-task lp-done" : "lp-task"}>
      <input
        type="checkbox"
        aria-label={plainText(text)}
        checked={action.isBusy ? wanted.current : isTicked}
        disabled={isDisabled}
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
        <Problem failure={action.failure} />
      </div>
    </li>
  );
}
