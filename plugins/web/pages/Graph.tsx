/** The page that draws the whole vault in 3D. */
import { useEffect, useMemo, useRef, useState } from "preact/hooks";

import { matching } from "../../notes/names";
import { nameOf } from "../../shared/files";
import { useQuery } from "../../shared/hooks";
import { counted } from "../../shared/text";
import { Tabs } from "../../shared/views/parts";
import { type Figure, figureOf, groupsOf, withNeighbours } from "../graph/figure";
import type { GraphScene } from "../graph/scene";
import { onKeys, useKeys } from "../keys";
import { Empty, Loaded, PageLink } from "../parts";
import { addressOf, replaceRoute, type Route } from "../route";
import { isDark } from "../theme";

const TURN = 0.12;
const ZOOM = 0.85;
const LISTED = 12;

export function Graph({ at, id }: Route) {
  const query = useQuery("graph", { at });
  // Most saves change no link, and must not start the layout again. What is equal stays the same.
  const { nodes, titles, links, causal, total } = query.answer ?? {};
  const parts = [nodes, titles, links, causal, total];
  const graph = useMemo(() => query.answer && figureOf(query.answer), parts);
  if (graph?.nodes.length === 0)
    return <Empty title="Nothing to draw">Notes and their links show here.</Empty>;
  return (
    <Loaded query={{ ...query, answer: graph }}>
      {(graph) => <Explorer graph={graph} id={id} at={at} />}
    </Loaded>
  );
}

/** Makes the 3D scene. Its code is large, so it is loaded only when this page opens. */
function useScene() {
  const [canvas, labels] = [useRef<HTMLCanvasElement>(null), useRef<HTMLDivElement>(null)];
  const [scene, setScene] = useState<GraphScene | null>(); // It is null without WebGL.
  useEffect(() => {
    const making = import("../graph/scene").then(({ GraphScene }) => {
      if (!canvas.current || !labels.current) return;
      return new GraphScene(canvas.current, labels.current);
    });
    making.then(setScene, () => setScene(null));
    return () => void making.then((made) => made?.close(), String);
  }, []);
  return { canvas, labels, scene };
}

function Explorer({ graph, id, at }: { graph: Figure; id?: string; at?: string }) {
  const { nodes, links, causal, total } = graph;
  const [search, setSearch] = useState("");
  const [grouping, setGrouping] = useState("By folder");
  const [groupName, setGroupName] = useState<string>();
  const finder = useRef<HTMLInputElement>(null);
  const inferred = useQuery("predictions", at ? null : { k: 200 }).answer?.inferred;

  const place = useMemo(() => new Map(nodes.map(({ id }, node) => [id, node])), [graph]);
  const by = grouping === "By type" ? "type" : "folder";
  const groups = useMemo(() => groupsOf(graph, by), [graph, by]);
  const selected = place.get(id ?? "") ?? null;
  const predicted = (inferred ?? []).flatMap(({ source, target }) => {
    const ends = [source, target].map((end) => place.get(end?.id ?? "") ?? -1);
    return ends.includes(-1) ? [] : ends;
  });
  const lit = useMemo(() => {
    if (search.trim()) return matching(nodes, search);
    if (selected !== null) return withNeighbours(links, selected);
    return groups.find(({ name }) => name === groupName)?.nodes ?? null;
  }, [groups, search, selected, groupName]);

  function select(node: number | null | undefined) {
    setSearch("");
    replaceRoute({ id: nodes[node ?? -1]?.id });
  }
  const openNode = (node: number | null) =>
    node !== null && location.assign(addressOf({ id: nodes[node]?.id }));
  const { canvas, labels, scene } = useScene();
  if (scene)
    scene.onPick = (node, isDouble) => (isDouble ? openNode(selected ?? node) : select(node));

  useEffect(() => scene?.show(graph), [scene, graph]);
  useEffect(() => {
    const colours = nodes.map(() => "");
    for (const group of groups) for (const node of group.nodes) colours[node] = group.colour;
    scene?.setStyle({ colours, selected: search ? null : selected, lit, predicted });
  }, [scene, groups, isDark.value, lit, inferred]);
  useEffect(() => scene?.follow(id), [scene, at, groupName]);
  useEffect(() => void (id && scene?.follow(id)), [id, selected === null]);

  const showAll = () => (select(null), setGroupName(undefined), scene?.follow());
  useKeys({
    ArrowLeft: () => scene?.steer().rotateLeft(TURN),
    ArrowRight: () => scene?.steer().rotateLeft(-TURN),
    ArrowUp: () => scene?.steer().rotateUp(TURN),
    ArrowDown: () => scene?.steer().rotateUp(-TURN),
    "+": () => scene?.steer().dollyIn(ZOOM),
    "-": () => scene?.steer().dollyOut(ZOOM),
    "0": showAll,
    Escape: () => select(null),
    f: () => finder.current?.focus(),
    o: () => openNode(selected),
  });

  const isSettling = scene !== null && !scene?.isSettled.value;
  const gone = at ? "did not exist at this time." : "has been renamed or deleted.";
  const absence = total > nodes.length ? "is not among those that are drawn." : gone;
  const listed = (search ? lit : selected === null ? null : lit?.slice(1)) ?? [];
  return (
    <div class="graph" aria-busy={isSettling}>
      <canvas ref={canvas} role="img" aria-label="The whole graph" />
      <div class="labels" ref={labels} aria-hidden="true" />
      {scene === null && (
        <Empty title="The graph cannot be drawn here">
          It needs WebGL. Turn on graphics acceleration in the browser’s settings, and reload.
          Meanwhile, the box above finds a note and lists its links.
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
            <PageLink to={{ id, label: nodes[selected]?.name }} /> <kbd>o</kbd>
          </h3>
        )}
        {id && selected === null && !search && (
          <p role="status">
            <PageLink to={{ id }}>{nameOf(id)}</PageLink> {absence}
          </p>
        )}
        {listed.slice(0, LISTED).map((node) => (
          <button class="quiet" title={nodes[node]?.id} onClick={() => select(node)}>
            <span dir="auto">{nodes[node]?.name}</span>{" "}
            <span class="aside">{nodes[node]?.folder}</span>
          </button>
        ))}
        {(search || selected !== null) && (
          <p class="note">
            {search ? counted(listed.length, "match", "matches") : counted(listed.length, "link")}
          </p>
        )}
      </div>
      <div class="card legend">
        <Tabs
          label="Colour by"
          names={["By folder", "By type"]}
          chosen={grouping}
          onChoose={setGrouping}
        />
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
          {total > nodes.length && `, the most connected of ${total.toLocaleString()}`} ·{" "}
          {counted(links.length / 2, "link")}
        </span>
        {causal.length > 0 && <span class="causal"> {causal.length / 2} causal</span>}
        {predicted.length > 0 && <span class="predicted"> {predicted.length / 2} predicted</span>}
        {isSettling && <span>Settling…</span>}
        <button onClick={showAll}>Show all</button>
      </p>
    </div>
  );
}
