/** The first page: the box for searching and asking and, until it is used, an overview. */
import { useStatus } from "../../shared/hooks";
import { Overview } from "../../shared/views/Overview";
import { Tabs } from "../../shared/views/parts";
import { Search } from "../../shared/views/Search";
import { onKeys } from "../keys";
import { Empty } from "../parts";
import { replaceRoute, type Route } from "../route";

const SCOPES = {
  Words: {},
  Meaning: { mode: "hybrid" },
  "Deleted text": { deleted: true },
} as const;

type Scope = keyof typeof SCOPES;

export function Home({ at, query = "", pages, scope: wanted }: Route) {
  const hasMeaning = useStatus()?.layers.semantic && !at;
  const scopes = (Object.keys(SCOPES) as Scope[]).filter(
    (each) => each !== "Meaning" || hasMeaning,
  );
  const scope = scopes.find((each) => each === wanted) ?? "Words";
  function close({ target }: KeyboardEvent) {
    replaceRoute({ query: "", pages: "" });
    (target as HTMLElement).blur();
  }
  return (
    <div class="page home" onKeyDown={onKeys({ Escape: close })}>
      <Tabs
        label="Search in"
        names={scopes}
        chosen={scope}
        onChoose={(scope) => replaceRoute({ scope })}
      />
      <Search
        state={{ query, pages: Number(pages) || 1 }}
        onChange={({ query, pages }) => replaceRoute({ query, pages: pages > 1 ? `${pages}` : "" })}
        scope={{ at, ...SCOPES[scope] }}
      />
      {!query.trim() && <Welcome at={at} />}
    </div>
  );
}

function Welcome({ at }: { at?: string }) {
  const status = useStatus();
  if (status?.ready === false) {
    const { done, total } = status.indexing;
    return (
      <Empty title="Reading the vault">
        <progress aria-label="Files read" value={done} max={total} /> Answers are partial until that
        is done.
      </Empty>
    );
  }
  return (
    <>
      {status?.notes === 0 && (
        <Empty title="This vault has no notes yet">
          Save one in <code>{status.vault}</code>, and it shows here at once.
        </Empty>
      )}
      {status && <Overview at={at} />}
    </>
  );
}
