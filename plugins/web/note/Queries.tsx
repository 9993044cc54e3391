/** Draws each of a note's queries in its place, and keeps it up to date. */
import { type ComponentChildren, createPortal } from "preact";
import { useCallback, useLayoutEffect, useMemo, useRef } from "preact/hooks";

import { all, element } from "../../notes/dom";
import type { Flavor, Library, Query } from "../../notes/library";
import { useRendered } from "../../notes/NoteView";
import { renderPiece } from "../../notes/render";
import type { Result } from "../../shared/api";
import { nameOf } from "../../shared/files";
import { useKept, useQuery } from "../../shared/hooks";
import { counted, formatValue } from "../../shared/text";
import { Link, Message, Notices, Problem, Tabs } from "../../shared/views/parts";
import { type Linked, noteOf } from "../library";

const FIRST_ROWS = 100;

type Answer = Result<"draw_query">;
type Row = Answer["result"]["rows"][number];
type Drawn = Answer["result"] &
  Pick<Library, "tick"> & { draw(text: string, row: Row): ComponentChildren };

interface Context {
  library: Library;
  at?: string;
  flavor: Flavor;
}

export function Queries({ within, ...context }: Context & { within: HTMLElement }) {
  const keys: string[] = [];
  return all(within, "[data-query]").map((slot) => {
    const query = JSON.parse(slot.dataset.query ?? "") as Query;
    // A query keeps its rows and its chosen view while the note around it changes.
    const key = JSON.stringify([query.path, query.text, query.file, query.view]);
    const twins = keys.filter((each) => each === key).length;
    keys.push(key);
    return <Placed key={key + twins} slot={slot} query={query} {...context} />;
  });
}

function Placed({ slot, ...props }: Context & { slot: HTMLElement; query: Query }) {
  const box = useMemo(() => element(props.query.inline ? "span" : "div"), []);
  useLayoutEffect(() => slot.replaceChildren(box), [slot]);
  return createPortal(<Live {...props} />, box);
}

function Live({ query, library, at, flavor }: Context & { query: Query }) {
  const [view, setView] = useKept(`view ${JSON.stringify(query)}`, query.view);
  const [limit, setLimit] = useKept(`rows ${JSON.stringify(query)}`, FIRST_ROWS);
  const { answer, failure } = useQuery("draw_query", { query: { ...query, view }, at, limit });
  const views = useRef<string[]>([]); // They stay on offer while one of them is refused.
  const base = useQuery("document", failure && query.file ? { path: query.file, at } : null);
  const source = base.answer?.text ?? (query.written || query.text);
  if (answer) views.current = answer.result.views;
  const draw = (markdown: string, row: Row) => {
    const links = answer?.links[answer.result.rows.indexOf(row)] ?? [];
    // A base shows a property's HTML as text.
    const text = query.language === "base" ? markdown.replaceAll("<", "&lt;") : markdown;
    const isBlock = text === row.text && answer?.result.shape === "blocks";
    return <Piece {...{ text, flavor, links, library, isBlock }} />;
  };

  const { rows = [], total = 0, notices = [], shape } = answer?.result ?? {};
  const Shape = shape === "table" ? Table : List;
  if (query.inline) {
    if (rows[0]) return <span title={source}>{draw(rows[0].markdown[0] ?? "", rows[0])}</span>;
    return (
      <span class="refused">
        <code>{source.replace(/^`+|`+$/g, "")}</code> <Message text={failure?.message ?? ""} />
      </span>
    );
  }
  return (
    <div class="query" aria-busy={!answer && !failure}>
      {views.current.length > 1 && (
        <Tabs
          label="Views"
          names={views.current}
          chosen={answer?.result.view ?? view ?? ""}
          onChoose={setView}
        />
      )}
      <Problem failure={failure} />
      {failure && <pre tabIndex={0}>{source}</pre>}
      {answer && <Shape {...answer.result} draw={draw} tick={library.tick} />}
      <footer>
        {answer && (rows.length < total ? `${rows.length} of ` : "") + counted(total, "result")}
        {rows.length < total && rows.length === limit && (
          <button onClick={() => setLimit(5 * limit)}>Show more</button>
        )}
        {query.file && query.file !== query.path && (
          <Link to={{ path: query.file }}>{nameOf(query.file)}</Link>
        )}
        <Notices of={notices} />
      </footer>
    </div>
  );
}

/** Cuts rows into runs of one group. Each has the headings that differ from the run before. */
function groupsOf(rows: Row[]) {
  const runs: { first: Row; headings: [text: string, level: number][]; rows: Row[] }[] = [];
  for (const row of rows) {
    const from = row.groups.findIndex((name, level) => name !== runs.at(-1)?.first.groups[level]);
    const headings = row.groups.map((name, level): [string, number] => [name, level]);
    if (from >= 0 || !runs.length)
      runs.push({ first: row, headings: headings.slice(from), rows: [] });
    runs.at(-1)?.rows.push(row);
  }
  return runs;
}

function Table({ rows, columns, path_column, summaries, draw }: Drawn) {
  const headers = path_column ? [path_column, ...columns] : columns;
  const line = (row: Row) => (
    <tr class={summaries.includes(row) ? "summary" : undefined}>
      {path_column && <td>{row.path && <Source row={row} />}</td>}
      {row.markdown.map((cell) => (
        <td>{draw(cell, row)}</td>
      ))}
    </tr>
  );
  const summaryOf = (group?: string) => summaries.filter((row) => row.groups[0] === group);
  return (
    <table tabIndex={0}>
      <thead>
        <tr>
          {headers.map((header) => (
            <th>{header}</th>
          ))}
        </tr>
      </thead>
      {groupsOf(rows).map(({ first, headings, rows }) => (
        <tbody>
          {headings.map(([text]) => (
            <tr>
              <th scope="rowgroup" colSpan={headers.length}>
                {draw(text, first)}
              </th>
            </tr>
          ))}
          {[...rows, ...headings.flatMap(([text]) => summaryOf(text))].map(line)}
        </tbody>
      ))}
      <tfoot>{summaryOf().map(line)}</tfoot>
    </table>
  );
}

function List({ rows, shape, draw, tick }: Drawn) {
  const item = (row: Row) => {
    const cells = row.markdown.map((cell, n) => [n || row.path ? ": " : "", draw(cell, row)]);
    if (row.text === null) return [row.path && <Source row={row} />, cells];
    const box = row.status && checkbox(row, tick);
    return [
      box,
      draw(row.text, row),
      " ",
      <small>
        <Source row={row} label={shape === "blocks" && "↗"} />
      </small>,
    ];
  };
  return groupsOf(rows).map(({ first, headings, rows }) => (
    <>
      {headings.map(([text, level]) => (
        <div class="group" data-level={level}>
          {draw(text, first)}
        </div>
      ))}
      <ul>
        {rows.map((row) => (
          <li
            key={`${row.path}:${row.line}`}
            class={row.status ? "task" : undefined}
            style={{ "--depth": row.depth }}
            dir="auto"
          >
            {item(row)}
          </li>
        ))}
      </ul>
    </>
  ));
}

function Source({ row: { path, line }, label }: { row: Row; label?: string | false }) {
  return <Link to={{ path, line }}>{label || nameOf(path ?? "")}</Link>;
}

/** The note around the query handles its clicks, as it does those of its own tasks. */
function checkbox({ path, line, text, status, closed }: Row, tick: Library["tick"]) {
  const checked = closed ?? /[xX-]/.test(status ?? "");
  const task = text?.split("\n")[0];
  const request = JSON.stringify({ path, line, task, done: !checked });
  const name = formatValue(task) || "Task";
  return (
    <input
      type="checkbox"
      aria-label={name}
      checked={checked}
      disabled={!tick}
      data-tick={request}
    />
  );
}

function Piece({ library, ...piece }: Omit<Linked, "path"> & Context & { isBlock: boolean }) {
  const render = () => renderPiece(noteOf({ path: "row.md", ...piece }), library, piece.isBlock);
  const { frame } = useRendered(useCallback(render, [JSON.stringify(piece), library]), library);
  return <span ref={frame} />;
}
