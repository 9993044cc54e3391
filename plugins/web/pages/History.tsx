/** The page that lists the commits, and shows what the chosen one changed. */
import type { Commit, Result } from "../../shared/api";
import { useLimit, useQuery, useStatus } from "../../shared/hooks";
import { formatTime, formatValue } from "../../shared/text";
import { Loaded, Empty, PageLink, Page, Rows } from "../parts";
import { Diff } from "../ReviewItems";
import { address, type Route } from "../route";
import { useCommits } from "../TimeBar";

type Comparison = Result<"diff">;
type Fact = Comparison["added"][number];

const FIRST_COMMITS = 200;
const LINES_SHOWN = 2000;

const reveal = (link: Element | null) => void link?.scrollIntoView({ block: "nearest" });

export function History({ at }: Route) {
  const status = useStatus();
  const newest = useCommits(2, at);
  const [shown, before] = newest.answer?.commits ?? [];
  const [limit, showMore] = useLimit("commits", FIRST_COMMITS);
  const latest = useCommits(limit).answer;
  const isOlder = shown && latest && !latest.commits.some(({ sha }) => sha === shown.sha);
  const earlier = useCommits(isOlder ? limit : 0, at).answer;
  const listed = isOlder ? earlier : latest;

  if (status && !status.git.head) {
    return (
      <Page title="History">
        <Empty title="No history yet">
          {status.git.reason ?? "The first commit follows shortly."} {status.git.remedy}
        </Empty>
      </Page>
    );
  }
  return (
    <div class="history">
      <ol aria-label="Commits">
        {listed?.commits.map(({ sha, subject, time, author, device }) => (
          <li key={sha}>
            <a
              href={address({ page: "history", at: sha })}
              ref={sha === shown?.sha ? reveal : undefined}
              aria-current={sha === shown?.sha}
            >
              <span dir="auto">{subject}</span>
              <span class="note">
                {formatTime(time)} · {device ?? author}
              </span>
            </a>
          </li>
        ))}
        {listed?.truncated && showMore && (
          <li>
            <button onClick={showMore}>Show more</button>
          </li>
        )}
      </ol>
      <Loaded query={newest}>
        {() => <div>{shown && <Changes key={shown.sha} commit={shown} isFirst={!before} />}</div>}
      </Loaded>
    </div>
  );
}

function Changes({ commit, isFirst }: { commit: Commit; isFirst: boolean }) {
  const { sha, subject, time, author, paths } = commit;
  const span = isFirst ? null : { from: `${sha}^`, to: sha };
  const diff = useQuery("diff", span, { perCommit: true });
  const files = (
    <Rows title={isFirst ? "Among the first files" : "Files"} rows={paths}>
      {(path) => <PageLink to={{ path }}>{path}</PageLink>}
    </Rows>
  );
  const show = (found: Comparison) => (found.hunks.length ? <Differences {...found} /> : files);
  return (
    <Page wide title={subject} about={`${formatTime(time)} · ${author} · ${sha.slice(0, 7)}`}>
      {isFirst ? files : <Loaded query={diff}>{show}</Loaded>}
    </Page>
  );
}

function Differences({ added, removed, changed, hunks, truncated }: Comparison) {
  const facts = Object.entries({ removed, added, changed }).flatMap(([how, all]) =>
    all.map((fact) => ({ how, fact })),
  );
  const lines = hunks.flatMap(({ path, line, removed, added }) => {
    const signed = [...removed.map((text) => `- ${text}`), ...added.map((text) => `+ ${text}`)];
    return [`@@ -${line} +${line}`, ...signed].map((text) => ({ path, line, text }));
  });
  const byPath = Map.groupBy(lines.slice(0, LINES_SHOWN), ({ path }) => path);
  return (
    <>
      <Rows title="In the graph" rows={facts}>
        {({ how, fact }) => (
          <>
            <span class={`kind ${how}`}>{how}</span>
            <PageLink to={{ id: fact.entity, label: fact.label }} />
            <span dir="auto">{describe(fact, how)}</span>
          </>
        )}
      </Rows>
      {[...byPath].map(([path, some]) => (
        <section class="titled" aria-label={path}>
          <h3>
            <PageLink to={{ path, line: some[0]?.line }}>{path}</PageLink>
          </h3>
          <Diff text={some.map(({ text }) => text).join("\n")} />
        </section>
      ))}
      {(truncated || lines.length > LINES_SHOWN) && (
        <p class="note">
          More has changed than fits here. <code>laplasd diff</code> shows the rest.
        </p>
      )}
    </>
  );
}

function describe({ kind, field, value, before, role, target_label }: Fact, how: string): string {
  if (kind === "edge") return `${role} → ${target_label}`;
  if (kind === "entity") return "";
  return `${field}: ${how === "changed" ? `${formatValue(before)} → ` : ""}${formatValue(value)}`;
}
