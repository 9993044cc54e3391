/** The page that draws the whole vault in 3D. */
import { useEffect, useMemo, useRef, useState } from "preact/hooks";

import { useQuery } from "../../shared/hooks";
import { onKeys, useKeys } from "../keys";
import { counted, displayName } from "../../shared/text";
import { Loaded, Empty, PageLink } from "../parts";
import { addressOf, replaceRoute, type Route } from "../route";
import {
  type Grouping,
  groupsOf,
  neighboursOf,
  usePalette,
  type WholeGraph,
} from "../graph/colours";
import type { GraphScene, Listener } from "../graph/scene";

const TURN = 0.12;
const LISTED = 12;

export function Graph({ at, id }: Route) {
  const query = useQuery("graph", { at });
  const { nodes, titles, links, causal } = query.answer ?? {};
  // Most saves change no link, and must not start the layout again.
  const shape = useMemo(() => JSON.stringify([nodes, titles, links, causal]), [query.answer]);
  const graph = useMemo(() => query.answer, [shape]);
  return (
    <Loaded query={{ ...query, answer: graph }}>
      {(graph) =>
        graph.nodes.length ? (
          <Explorer graph={graph} id={id} isPast={Boolean(at)} />
        ) : (
          <Empty title="Nothing to draw">Notes and their links show here.</Empty>
        )
      }
    </Loaded>
  );
}

/** Makes the 3D scene. Its code is large, so it is loaded only when this page opens. */
function useScene(listener: Listener) {
  const [canvas, labels] = [useRef<HTMLCanvasElement>(null), useRef<HTMLDivElement>(null)];
  const [scene, setScene] = useState<GraphScene | "failed">();
  const latest = useRef(listener);
  latest.current = listener;
  useEffect(() => {
    const making = import("../graph/scene").then(({ GraphScene }) => {
      if (!canvas.current || !labels.current) return;
      return new GraphScene(canvas.current, labels.current, () => latest.current);
    });
    making.then(setScene, () => setScene("failed"));
    return () => void making.then((made) => made?.close(), String);
  }, []);
  return {
    canvas,
    labels,
    scene: scene === "failed" ? undefined : scene,
    hasFailed: scene === "failed",
  };
}

/** Finds nodes by name or title. An exact match is first, and the rest are in the graph's order. */
function matching({ nodes, titles }: WholeGraph, search: string): number[] {
  const folded = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const wanted = folded(search.trim());
  const names = nodes.map(([, label], n) => [label, titles[n] ?? label].map(folded));
  const rank = (n: number) => (names[n]?.[0] === wanted ? 2 : Number(names[n]?.[1] === wanted));
  const found = [...names.keys()].filter((n) => names[n]?.some((name) => name.includes(wanted)));
  return found.sort((one, other) => rank(other) - rank(one));
}

function Explorer({ graph, id, isPast }: { graph: WholeGraph; id?: string; isPast: boolean }) {
  const { nodes, titles, links, causal } = graph;
  const [isSettled, setSettled] = useState(false);
  const [search, setSearch] = useState("");
  const [grouping, setGrouping] = useState<Grouping>("folder");
  const [groupName, setGroupName] = useState<string>();
  const finder = useRef<HTMLInputElement>(null);
  const palette = usePalette();
  const inferred = useQuery("predictions", isPast ? null : { k: 200 }).answer?.inferred;

  const place = useMemo(() => new Map(nodes.map(([id], node) => [id, node])), [graph]);
  const names = useMemo(
    () => nodes.map(([, label, type], n) => displayName({ label, type, title: titles[n] ?? "" })),
    [graph],
  );
  const groups = useMemo(() => groupsOf(graph, grouping), [graph, grouping]);
  const selected = place.get(id ?? "") ?? null;
  const predicted = useMemo(
    () =>
      (inferred ?? []).flatMap(({ source, target }) => {
        const ends = [place.get(source?.id ?? "") ?? -1, place.get(target?.id ?? "") ?? -1];
        return ends.includes(-1) ? [] : ends;
      }),
    [inferred, place],
  );
  const lit = useMemo(() => {
    if (search.trim()) return matching(graph, search);
    if (selected !== null) return [selected, ...neighboursOf(graph, selected)];
    return groups.find(({ name }) => name === groupName)?.nodes ?? null;
  }, [groups, search, selected, groupName]);

  function select(node: number | null | undefined) {
    setSearch("");
    replaceRoute({ id: nodes[node ?? -1]?.[0] });
  }
  const openNode = (node: number | null) =>
    node !== null && location.assign(addressOf({ id: nodes[node]?.[0] }));
  const { canvas, labels, scene, hasFailed } = useScene({
    pick: (node, isDouble) => (isDouble ? openNode(selected ?? node) : select(node)),
    settled: setSettled,
  });

  useEffect(() => {
    const figure = nodes.map(([id, , , , degree], n) => ({ id, label: names[n] ?? id, degree }));
    scene?.show({ nodes: figure, links, causal });
  }, [scene, graph]);
  useEffect(() => {
    const colours = nodes.map(() => "");
    for (const group of groups) for (const node of group.nodes) colours[node] = group.colour;
    scene?.setStyle({ colours, palette, selected: search ? null : selected, lit, predicted });
  }, [scene, groups, palette, lit, predicted]);
  useEffect(() => {
    if (selected !== null) scene?.follow([selected, ...neighboursOf(graph, selected)]);
  }, [scene, selected]);

  const showAll = () => (select(null), setGroupName(undefined), scene?.follow("all"));
  useKeys({
    ArrowLeft: () => scene?.turn(TURN, 0),
    ArrowRight: () => scene?.turn(-TURN, 0),
    ArrowUp: () => scene?.turn(0, TURN),
    ArrowDown: () => scene?.turn(0, -TURN),
    "+": () => scene?.zoom(0.85),
    "=": () => scene?.zoom(0.85),
    "-": () => scene?.zoom(1 / 0.85),
    "0": showAll,
    Escape: () => select(null),
    f: () => finder.current?.focus(),
    o: () => openNode(selected),
  });

  const listed = (search ? lit : selected === null ? null : lit?.slice(1)) ?? [];
  return (
    <div class="graph" aria-busy={!isSettled}>
      <canvas ref={canvas} role="img" aria-label="The whole graph" />
      <div class="labels" ref={labels} aria-hidden="true" />
      {hasFailed && (
        <Empty title="The graph cannot be drawn here">
          It needs WebGL. Turn on graphics acceleration in the browser’s settings, and reload.
        </Empty>
      )}
      <div class="card finder">
        <input
          ref={finder}
          type="search"
          placeholder="Find in the graph (f)"
          aria-label="Find in the graph"
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
          onKeyDown={onKeys({ Enter: () => (select(lit?.[0]), finder.current?.blur()) })}
        />
        {selected !== null && !search && (
          <h3>
            <PageLink to={{ id, label: names[selected] }} /> <kbd>o</kbd>
          </h3>
        )}
        {listed.slice(0, LISTED).map((node) => (
          <button class="quiet" title={nodes[node]?.[0]} onClick={() => select(node)}>
            <span dir="auto">{names[node]}</span> <span class="aside">{nodes[node]?.[3]}</span>
          </button>
        ))}
        {(search || selected !== null) && (
          <p class="note">
            {search ? counted(listed.length, "match", "matches") : counted(listed.length, "link")}
          </p>
        )}
      </div>
      <div class="card legend">
        <div class="lp-tabs" role="group" aria-label="Colour by">
          {(["folder", "type"] as const).map((by) => (
            <button aria-pressed={by === grouping} onClick={() => setGrouping(by)}>
              By {by}
            </button>
          ))}
        </div>
        <div class="groups">
          {groups.slice(0, 100).map(({ name, colour, nodes }) => (
            <button
              class="quiet"
              aria-pressed={name === groupName}
              onClick={() => (select(null), setGroupName(name === groupName ? undefined : name))}
            >
              <i style={{ background: colour }} /> <span>{name}</span>
              <span class="aside">{nodes.length.toLocaleString()}</span>
            </button>
          ))}
        </div>
      </div>
      <p class="tally note" role="status">
        <span>
          {counted(nodes.length, "entity", "entities")}
          {graph.truncated && `, the most connected of ${graph.total.toLocaleString()}`} ·{" "}
          {counted(links.length / 2, "link")}
        </span>
        {causal.length > 0 && <span class="causal"> {causal.length / 2} causal</span>}
        {predicted.length > 0 && <span class="predicted"> {predicted.length / 2} predicted</span>}
        {!isSettled && !hasFailed && <span>Settling…</span>}
        <button onClick={showAll}>Show all</button>
      </p>
    </div>
  );
}
