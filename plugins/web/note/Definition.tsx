/** The lines of other files that define or mention an entity which has no note of its own. */
import { useMemo } from "preact/hooks";

import { NoteView } from "../../notes/NoteView";
import { useQuery } from "../../shared/hooks";
import { noteOf, useLibrary } from "../library";
import { PageLink } from "../parts";

const MAX_FILES = 20;

export function Definition({ entity, at }: { entity: string; at?: string }) {
  const stated = useQuery("expand", { entity, at }).answer;
  const mentions = useQuery("links", { entity, at }).answer?.backlinks;
  if (!stated || !mentions) return null;
  const files = Map.groupBy([...stated.sources, ...mentions], ({ path }) => path);
  return [...files].slice(0, MAX_FILES).map(([path, places]) => {
    const lines = [...new Set(places.map(({ line }) => line))].sort((a, b) => a - b);
    return <Excerpt key={path} path={path} lines={lines} at={at} />;
  });
}

function Excerpt({ path, lines, at }: { path: string; lines: number[]; at?: string }) {
  const library = useLibrary(at);
  const document = useQuery("document", { path, at }).answer;
  const note = useMemo(() => {
    if (!document) return null;
    // The other lines are left blank, so that these keep their numbers.
    const text = document.text
      .split("\n")
      .map((line, n) => (lines.includes(n + 1) ? line.trim() : ""))
      .join("\n");
    return noteOf({ ...document, text, queries: undefined });
  }, [document, lines.join()]);
  return (
    <section class="card excerpt" aria-label={path}>
      <PageLink to={{ path, line: lines[0] }}>{path}</PageLink>
      {note && <NoteView note={note} library={library} />}
    </section>
  );
}
