import { useEffect, useRef, useState } from "preact/hooks";

import type { Task } from "../api";
import { useAction, useStableList } from "../hooks";
import { useHost } from "../host";
import { plainPieces } from "../text";
import { undo, write } from "../writes";
import { Link, Problem, Prose, Section } from "./parts";

const DUE_DATE = /📅\s*[\d-]{10}/u; // The row shows it on a line of its own.

const nameOf = ({ path, text }: Task) => `${path}\n${text}`;

interface Props {
  tasks: Task[];
  /** In a view of the past, nothing can be ticked. */
  isReadOnly?: boolean;
  onMore?: (() => void) | false;
}

/** Lists open tasks. One that is ticked here stays in its place, so that it can be unticked. */
export function Tasks({ tasks, isReadOnly, onMore }: Props) {
  const touched = useRef(new Set<string>()).current;
  const [isHovered, setHovered] = useState(false);
  // Tasks with the same words are told apart by their lines, also once one of them has gone.
  const twins = useRef(new Set<string>()).current;
  const names = new Set<string>();
  for (const name of tasks.map(nameOf)) (names.has(name) ? twins : names).add(name);
  const rows = useStableList(
    tasks,
    (task) => (twins.has(nameOf(task)) ? `${nameOf(task)}\n${task.line}` : nameOf(task)),
    (id) => isHovered || touched.has(id),
  ).map(({ id, item, isGone }) => (
    <TaskRow
      key={id}
      task={item}
      isDisabled={isReadOnly || (isGone && !touched.has(id))}
      onTouch={() => touched.add(id)}
    />
  ));
  return <Section title="Tasks" rows={rows} onMore={onMore} onHover={setHovered} />;
}

function TaskRow({
  task,
  isDisabled,
  onTouch,
}: {
  task: Task;
  isDisabled: boolean;
  onTouch(): void;
}) {
  const host = useHost();
  const action = useAction();
  const [ticked, setTicked] = useState<{ op: string | null }>();
  const { path, line, text, due, overdue, note, status } = task;
  // A tick may only move a task on to its next date or status. It is then open again.
  const stage = useRef("");
  stage.current = `${status} ${due}`;
  useEffect(() => setTicked(undefined), [stage.current]);

  async function toggle() {
    onTouch();
    const tick = (done: boolean) => write(host, "edit_note", { path, line, task: text, done });
    if (!ticked) {
      const before = stage.current;
      const receipt = await tick(true);
      return setTicked(stage.current === before ? receipt : undefined);
    }
    // Without `op`, it had been ticked somewhere else already.
    await (ticked.op ? undo(host, ticked.op) : tick(false));
    setTicked(undefined);
  }
  function onClick(event: MouseEvent) {
    if (event.detail > 1 || action.isBusy) event.preventDefault();
    else void action.run(toggle);
  }

  return (
    <li class={ticked ? "lp-task lp-done" : "lp-task"}>
      <input
        type="checkbox"
        aria-label={plainPieces(text)
          .map((piece) => piece.text)
          .join("")}
        checked={Boolean(ticked) !== action.isBusy}
        disabled={isDisabled}
        onClick={onClick}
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
