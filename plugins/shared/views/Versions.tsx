/** A note's commits, each with what it changed and a way back to it. */
import { useState } from "preact/hooks";

import type { Commit, Result } from "../api";
import { useQuery } from "../hooks";
import { formatTime } from "../text";
import { Highlighted, Problem, Section } from "./parts";
import { RestoreButton } from "./RestoreButton";

type Line = Result<"version_diff">["lines"][number];

export function Versions({ path, at }: { path: string; at?: string }) {
  const [limit, setLimit] = useState(5);
  const { answer, failure } = useQuery("versions", { path, at, limit }, { perCommit: true });
  if (!answer) return <Problem failure={failure} />;
  return (
    <Section
      title="Versions"
      onMore={answer.truncated && (() => setLimit(Math.min(10 * limit, 5000)))}
      rows={answer.commits.map((commit) => (
        <Version key={commit.sha} path={path} commit={commit} />
      ))}
    />
  );
}

function Version({ path, commit }: { path: string; commit: Commit }) {
  const [isOpen, setOpen] = useState(false);
  const { time, change, author, device } = commit;
  // Where git knows no name, the daemon signs for the person, and the device says more than that.
  const origin = author === "laplasd" && device ? `on ${device}` : `by ${author}`;
  return (
    <li>
      <details class="lp-version" onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>
          {formatTime(time)}{" "}
          <span class="lp-muted">
            {change} {origin}
          </span>
        </summary>
        {isOpen && <Difference path={path} commit={commit} />}
      </details>
    </li>
  );
}

/** Shows what a version changed or, while the person confirms a restore, what that would change. */
function Difference({ path, commit }: { path: string; commit: Commit }) {
  const [isConfirming, setConfirming] = useState(false);
  const params = { path, commit: commit.sha, to_restore: isConfirming };
  const { answer, failure, isLoading } = useQuery("version_diff", params);
  const offersLines = !isConfirming && !isLoading;
  return (
    <>
      {isConfirming && (
        <p class="lp-muted">Restoring changes this. The present text stays in history.</p>
      )}
      <div class="lp-diff" tabIndex={0}>
        {runsOf(answer?.lines ?? []).map(({ kind, first, lines }) => (
          <div class={`lp-${kind}`}>
            {lines.map((line) => (
              <div dir="auto">
                <Highlighted {...line} />
              </div>
            ))}
            {kind === "removed" && offersLines && (
              <RestoreButton
                params={{ path, at: `${commit.sha}^`, lines: [first, first + lines.length - 1] }}
                label="Put this back"
                outcome="Put the lines back where they stood."
              />
            )}
          </div>
        ))}
        {answer?.truncated && <div>…</div>}
        {answer?.lines.length === 0 && <div class="lp-muted">No line differs.</div>}
      </div>
      <Problem failure={failure} />
      <div class="lp-actions">
        {commit.change !== "deleted" && (
          <button onClick={() => setConfirming(!isConfirming)}>
            {isConfirming ? "Cancel" : "Go back to this version"}
          </button>
        )}
        {isConfirming && (
          <RestoreButton
            params={{ path, at: commit.sha }}
            label="Restore"
            outcome={`Restored the version of ${formatTime(commit.time)}.`}
            disabled={isLoading}
            onRestored={() => setConfirming(false)}
          />
        )}
      </div>
    </>
  );
}

/** Groups the lines of a diff into runs of neighbours that were all added or all removed. */
function runsOf(lines: Line[]): { kind: Line["kind"]; first: number; lines: Line[] }[] {
  const runs: ReturnType<typeof runsOf> = [];
  for (const line of lines) {
    const run = runs.at(-1);
    if (run?.kind === line.kind && run.first + run.lines.length === line.line) run.lines.push(line);
    else runs.push({ kind: line.kind, first: line.line, lines: [line] });
  }
  return runs;
}
