/** The live answer that a `laplas` code block shows inside a note. */
import type { Card, Params, Subject, Task } from "../api";
import { useObserved, useQuery } from "../hooks";
import { useHost } from "../host";
import { displayName, formatValue } from "../text";
import { Link, Problem, Prose, Quote, Section } from "./parts";
import { Step } from "./Step";

const CHAIN_ROWS = 200;
const LIST_PARAMETERS = ["where", "tags", "flags"];

/** `options` is the block's YAML: either `why: NAME`, or the parameters of `match` and `columns`. */
export function LiveBlock({ options, path }: { options: Record<string, unknown>; path: string }) {
  const connection = useObserved(useHost().client.connection);
  if (connection.state === "down") return <Problem failure={connection.failure} />;
  if (!("why" in options)) return <Table options={options} />;
  return <Why subject={options.why ? { entity: formatValue(options.why) } : { path }} />;
}

function Why({ subject }: { subject: Subject }) {
  const { answer, failure } = useQuery("panel", { ...subject, limit: CHAIN_ROWS });
  if (!answer) return <Problem failure={failure} />;
  const { panel } = answer;
  const rows = [
    ...(panel?.reasons ?? []).map((reason) => (
      <li>
        <Quote of={reason} class="lp-passage" />
      </li>
    )),
    ...(panel?.why.rows ?? []).map((row) => <Step row={row} />),
  ];
  if (!panel || !rows.length)
    return <p class="lp-muted">{answer.reason ?? "No reason is recorded."}</p>;
  return <Section title={`Why: ${displayName(panel.entity)}`} rows={rows} />;
}

function Table({ options: { columns, ...params } }: { options: Record<string, unknown> }) {
  for (const key of LIST_PARAMETERS)
    if (typeof params[key] === "string") params[key] = [params[key]];
  // The daemon checks the parameters, and its message names any that is wrong.
  const { answer, failure } = useQuery("match", params as Params<"match">);
  if (!answer) return <Problem failure={failure} />;
  const { tasks } = answer as { tasks?: Task[] };
  const keys = formatValue(columns ?? "type, date").split(/\s*,\s*/);
  const rows =
    params.tasks && tasks ? tasks.map(taskRow) : answer.cards.map((card) => cardRow(card, keys));
  return (
    <>
      <table>
        <thead>
          <tr>
            {(params.tasks ? ["Task", "Due"] : ["Name", ...keys]).map((key) => (
              <th>{key}</th>
            ))}
          </tr>
        </thead>
        <tbody>{rows}</tbody>
      </table>
      <p class="lp-muted">
        {rows.length} of {answer.total}
      </p>
    </>
  );
}

function cardRow(card: Card, keys: string[]) {
  const { type, date, tags, flags, path, status } = card;
  const values = new Map(Object.entries({ status, ...card.fields, type, date, tags, flags, path }));
  return (
    <tr>
      <td>
        <Link to={card}>{displayName(card)}</Link>
      </td>
      {keys.map((key) => (
        <td>{formatValue(values.get(key) ?? values.get(key.toLowerCase()))}</td>
      ))}
    </tr>
  );
}

function taskRow({ path, line, text, done, due }: Task) {
  return (
    <tr>
      <td>
        {done ? "☑" : "☐"}{" "}
        <Link to={{ path, line }}>
          <Prose text={text} />
        </Link>
      </td>
      <td>{due}</td>
    </tr>
  );
}
