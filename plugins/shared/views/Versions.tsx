/** A note's commits, each with what it changed and a way back to it. */
import { useMemo, useState } from "preact/hooks";

import type { Commit, Result } from "../api";
import { useQuery } from "../hooks";
import { formatTime } from "../text";
import { Highlighted, Problem, Section } from "./parts";
import { RestoreButton } from "./RestoreButton";

type Diff = Result<"version_diff">;

interface Run {
  lines: Diff["lines"];
  /** The block of the earlier version that these removed lines belong to. */
  block?: Diff["blocks"][number];
}

export function Versions({ path, at }: { path: string; at?: string }) {
  const [limit, setLimit] = useState(5);
  const { answer, failure } = useQuery("versions", { path, at, limit }, { perCommit: true });
  const opened = useMemo(() => new Map<string, Commit>(), [path, at]);
  if (!answer) return <Problem failure={failure} />;
  // Each restore adds versions, which must not push out the one that is being worked from.
  const listed = new Set(answer.commits.map(({ sha }) => sha));
  const pushedOut = [...opened.values()].filter(({ sha }) => !listed.has(sha));
  return (
    <Section
      title="Versions"
      onMore={answer.truncated && (() => setLimit(Math.min(10 * limit, 5000)))}
      rows={[...answer.commits, ...pushedOut].map((commit) => (
        <Version
          key={commit.sha}
          path={path}
          commit={commit}
          onOpen={() => opened.set(commit.sha, commit)}
        />
      ))}
    />
  );
}

function Version({ path, commit, onOpen }: { path: string; commit: Commit; onOpen(): void }) {
  const [isOpen, setOpen] = useState(false);
  const { time, change, author, device } = commit;
  // Where git knows no name, the daemon signs for the person, and the device says more than that.
  const origin = author === "laplasd" && device ? `on ${device}` : `by ${author}`;
  return (
    <li>
      <details
        class="lp-version"
        onToggle={(event) => (onOpen(), setOpen(event.currentTarget.open))}
      >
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
        {(answer ? runsOf(answer) : []).map(({ lines, block }) => (
          <div class={`lp-${lines[0]?.kind}`}>
            {lines.map((line) => (
              <div dir="auto">
                <Highlighted {...line} />
              </div>
            ))}
            {block && offersLines && (
              <RestoreButton
                params={{ path, at: `${commit.sha}^`, lines: block }}
                label="Put this back"
                outcome="Put it back where it stood."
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

/** Groups the lines of a diff, so that each block that can be put back has one run with a button. */
function runsOf({ lines, blocks }: Diff): Run[] {
  const runs: Run[] = [];
  for (const line of lines) {
    const number = line.old_line ?? 0;
    const block = blocks.find(([first, last]) => first <= number && number <= last);
    const run = runs.at(-1);
    if (run?.lines[0]?.kind === line.kind && run.block === block) run.lines.push(line);
    else {
      // The diff may take a line of the block for unchanged, such as a fence's, and so split it.
      const earlier = block && runs.find((each) => each.block === block);
      if (earlier) delete earlier.block;
      runs.push({ lines: [line], block });
    }
  }
  return runs;
}
