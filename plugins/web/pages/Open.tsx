import { useLimit, useQuery } from "../../shared/hooks";
import { displayName } from "../../shared/text";
import { Badges, Due, Prose } from "../../shared/views/parts";
import { Tasks } from "../../shared/views/Tasks";
import { Empty, Loaded, Page, PageLink, Rows } from "../parts";
import type { Route } from "../route";

const FIRST_TASKS = 200;

/** The page that lists open questions, tasks and contradictions. */
export function Open({ at }: Route) {
  const contradictions = useQuery("recall_conflicts", { at }).answer?.edges ?? [];
  const [limit, showMore] = useLimit("tasks", FIRST_TASKS);
  const open = useQuery("recall_open", { at, limit });
  return (
    <Page title="Open questions" about="What nothing has closed yet, and what is in dispute.">
      <Loaded query={open}>
        {({ cards, thinks, tasks, tasks_total: total }) => (
          <>
            <Rows title="Questions and blockers" rows={cards}>
              {(card) => (
                <>
                  <PageLink to={card}>{displayName(card)}</PageLink>
                  <Badges entity={card} />
                  <span class="aside">{card.date}</span>
                </>
              )}
            </Rows>
            <Rows title="Thoughts and todos" rows={thinks}>
              {({ type, body, path, line, host_label, due }) => (
                <>
                  <span class="kind">{type}</span>
                  <PageLink to={{ path, line }}>
                    <Prose text={body} />
                  </PageLink>
                  <span class="aside">
                    <Due date={due} />
                    {host_label}
                  </span>
                </>
              )}
            </Rows>
            <Tasks tasks={tasks} isReadOnly={Boolean(at)} onMore={total > limit && showMore} />
            <Rows title="Contradictions" rows={contradictions}>
              {(edge) => (
                <>
                  <PageLink to={{ id: edge.source, label: edge.source_label }} />
                  <span class="failing">contradicts</span>
                  <PageLink to={{ id: edge.target, label: edge.target_label }} />
                </>
              )}
            </Rows>
            {![cards, thinks, tasks, contradictions].some(({ length }) => length) && (
              <Empty title="Nothing is open">
                Unticked tasks come here, and so does a note with <code>type: question</code> until
                another one <code>closes</code> it.
              </Empty>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
