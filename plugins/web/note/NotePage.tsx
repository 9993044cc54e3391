/** The page of whatever `id` names: a note, an entity without one, another file, or a lost file. */
import { useLayoutEffect } from "preact/hooks";

import type { WhyChain } from "../../shared/api";
import { kindOf, nameOf } from "../../shared/files";
import { useQuery } from "../../shared/hooks";
import type { Failure } from "../../shared/rpc";
import { displayName } from "../../shared/text";
import { Panel } from "../../shared/views/Panel";
import { Badges, Problem } from "../../shared/views/parts";
import { ChainSection, useDepth } from "../chain/Chain";
import { Loading, Page, PageLink } from "../parts";
import { address, replaceRoute, type Route } from "../route";
import { Definition } from "./Definition";
import { FileView, lastSeen } from "./FileView";

export function NotePage(route: Route) {
  return <Subject key={route.id} {...route} id={route.id ?? ""} />;
}

function Subject(route: Route & { id: string }) {
  const { id, at } = route;
  const [depth] = useDepth();
  const why = useQuery("why_chain", { entity: id, at, depth });
  const chain = why.answer as WhyChain | undefined;
  const mayBeFile = (why.failure && !why.isLoading) || (chain && !chain.entity.path);
  const file = useQuery("whereabouts", mayBeFile ? { path: id, ...lastSeen.get(id), at } : null);
  useLayoutEffect(() => () => void lastSeen.delete(id), []);

  const movedTo = !at && file.answer && !file.answer.deleted ? file.answer.path : id;
  useLayoutEffect(() => {
    if (movedTo !== id && !file.isLoading) replaceRoute({ id: movedTo });
  }, [movedTo, file.isLoading]);

  // A file that is no entity, such as a canvas or a PDF, or the last version of a deleted one.
  const path = file.answer?.path;
  const content = path && <FileView {...route} path={path} at={file.answer?.last_held_by ?? at} />;
  if (path && !chain) {
    const isWide = ["canvas", "base"].includes(kindOf(path));
    return (
      <article>
        <Page title={nameOf(path)} about={path !== nameOf(path) && path} wide={isWide}>
          {content}
        </Page>
      </article>
    );
  }
  if (file.isLoading || (!chain && !mayBeFile)) return <Loading />;
  if (!chain) return <NotFound id={id} failure={why.failure} />;

  const { entity } = chain;
  const title = displayName(entity);
  return (
    <div class="with-panel">
      <article>
        <Page
          title={title}
          about={
            <>
              <Badges entity={entity} /> {entity.path ?? path ?? "No note has this name yet."} ·{" "}
              <a href={address({ page: "graph", id: entity.id })}>Show in the graph</a> ·{" "}
              <PageLink to={{ trailOf: entity.id }}>Show its trail</PageLink>
            </>
          }
        >
          <ChainSection chain={chain} at={at} />
          {entity.path ? (
            <FileView
              {...route}
              path={entity.path}
              line={route.line ?? (entity.line === 1 ? undefined : `${entity.line}`)}
              title={title}
            />
          ) : (
            content || <Definition entity={entity.id} at={at} />
          )}
        </Page>
      </article>
      <aside aria-label="Details">
        <Panel subject={{ entity: entity.id }} at={at} isBesideNote />
      </aside>
    </div>
  );
}

function NotFound({ id, failure }: { id: string; failure?: Failure }) {
  return (
    <Page title={id}>
      <Problem failure={failure} />
      <p class="links">
        {failure?.candidates.map((name) => (
          <PageLink to={{ id: name, label: name }} />
        ))}
        <a href={address({ page: "search", query: id })}>Search for it</a>
        <PageLink to={{ trailOf: id }}>Show its trail</PageLink>
      </p>
    </Page>
  );
}
