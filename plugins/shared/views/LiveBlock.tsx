/** The live answer that a `laplas` code block shows inside a note. */
import type { Card, Params, Task } from "../api";
import { useQuery } from "../hooks";
import { useHost } from "../host";
import { displayName, formatValue } from "../text";
import { Link, Problem, Prose, Section } from "./parts";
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
