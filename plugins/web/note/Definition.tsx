/** The lines of other files that define or mention an entity which has no note of its own. */
import { useQuery } from "../../shared/hooks";
import { PageLink } from "../parts";
import { Text } from "./FileView";

const MAX_FILES = 20;

export function Definition({ entity, at }: { entity: string; at?: string }) {
  const stated = useQuery("expand", { entity, at }).answer;
  const mentions = useQuery("links", { entity, at }).answer?.backlinks;
  if (!stated || !mentions) return null;
  const files = Map.groupBy([...stated.sources, ...mentions], ({ path }) => path);
  return [...files].slice(0, MAX_FILES).map(([path, places]) => {
    const lines = places.map(({ line }) => line);
    return (
      <section key={path} class="card excerpt" aria-label={path}>
        <PageLink to={{ path, line: Math.min(...lines) }}>{path}</PageLink>
        <Text path={path} at={at} only={lines} />
      </section>
    );
  });
}
