/** The live answer that a `laplas` code block shows inside a note. */
import type { ComponentChildren } from "preact";

import type { Card, Params, Task } from "../api";
import { useQuery } from "../hooks";
import { useHost } from "../host";
import { displayName, formatValue } from "../text";
import { Link, Problem, Quote, Section } from "./parts";
import { Step } from "./Step";
import { Trail } from "./Trail";

const CHAIN_ROWS = 200;
const LIST_PARAMETERS = ["where", "tags", "flags"];

/** `options` is the block's YAML: either `why: NAME`, or the parameters of `match` and `columns`. */
export function LiveBlock({ options, path }: { options: Record<string, unknown>; path: string }) {
  const connection = useHost().client.connection.value;
  if (connection.state === "down") return <Problem failure={connection.failure} />;
  if (!("why" in options)) return <Table options={options} />;
  return <Why subject={options.why ? formatValue(options.why) : path} />;
}

function Why({ subject }: { subject: string }) {
  const trail = useQuery("trail", { subject });
  const panel =
    useQuery("panel", { entity: subject, limit: CHAIN_ROWS }).answer?.panel ?? undefined;
  const rows = (panel?.why.rows ?? []).map((row) => <Step row={row} />);
  return (
    <>
      <Trail subject={subject} query={trail} panel={panel} isReadOnly isFull />
      {panel && (
        <Section title={`Why: ${displayName(panel.entity)}`} class="lp-chain" rows={rows} />
      )}
    </>
  );
}

function Table({ options: { columns, ...params } }: { options: Record<string, unknown> }) {
  for (const key of LIST_PARAMETERS)
    if (typeof params[key] === "string") params[key] = [params[key]];
  // The daemon checks the parameters, and its message names any that is wrong.
  const { answer, failure } = useQuery("match", params as Params<"match">);
  if (!answer) return <Problem failure={failure} />;
  const { tasks } = answer as { tasks?: Task[] };
  const keys = formatValue(columns ?? "type, date").split(/\s*,\s*/);
  const [names, rows] =
    params.tasks && tasks
      ? [["Task", "Due"], tasks.map(taskCells)]
      : [["Name", ...keys], answer.cards.map((card) => cardCells(card, keys))];
  return (
    <>
      <table>
        <thead>{row("th", names)}</thead>
        <tbody>{rows.map((cells) => row("td", cells))}</tbody>
      </table>
      <p class="lp-muted">
        {rows.length} of {answer.total}
      </p>
    </>
  );
}

function row(Cell: "th" | "td", contents: ComponentChildren[]) {
  const cells = contents.map((each) => <Cell>{each}</Cell>);
  return <tr>{cells}</tr>;
}

function cardCells(card: Card, keys: string[]) {
  const { type, date, tags, flags, path, status } = card;
  const values = new Map(Object.entries({ status, ...card.fields, type, date, tags, flags, path }));
  const cells = keys.map((key) => formatValue(values.get(key) ?? values.get(key.toLowerCase())));
  return [<Link to={card}>{displayName(card)}</Link>, ...cells];
}

function taskCells({ path, line, text, done, due }: Task) {
  return [[done ? "☑ " : "☐ ", <Quote of={{ path, line, text }} class="" />], due];
}
