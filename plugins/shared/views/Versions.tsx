/** A note's commits, each with what it changed and a way back to it. */
import { useMemo, useState } from "preact/hooks";

import type { Commit, Result } from "../api";
import { nameOf } from "../files";
import { useAction, useLimit, useQuery } from "../hooks";
import { useHost } from "../host";
import { formatTime } from "../text";
import { Highlighted, Problem, Section } from "./parts";
import { RestoreButton } from "./RestoreButton";

type Diff = Result<"version_diff">;
type Source = { path: string; at: string };

interface Run {
  lines: Diff["lines"];
  /** The block of the earlier version that these removed lines belong to. */
  block?: Diff["blocks"][number];
}

export function Versions({ path, at }: { path: string; at?: string }) {
  const [limit, showMore] = useLimit("versions", 5);
  const { answer, failure } = useQuery("versions", { path, at, limit }, { perCommit: true });
  const opened = useMemo(() => new Map<string, Commit>(), [path, at]);
  if (!answer) return <Problem failure={failure} />;
  // Each restore adds versions, which must not push out the one that is being worked from.
  const listed = new Set(answer.commits.map(({ sha }) => sha));
  const pushedOut = [...opened.values()].filter(({ sha }) => !listed.has(sha));
  return (
    <Section
      title="Versions"
      onMore={answer.truncated && showMore}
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
  const [host, saving] = [useHost(), useAction()];
  // What the editor still holds would be replaced too, so the preview has to show it.
  const toggle = () => saving.run(async () => (await host.save?.(), setConfirming(!isConfirming)));
  const offersLines = !isConfirming && !isLoading;
  return (
    <>
      {isConfirming && (
        <p class="lp-muted">Restoring changes this. The present text stays in history.</p>
      )}
      {answer && <DiffLines diff={answer} from={offersLines && { path, at: `${commit.sha}^` }} />}
      <Problem failure={failure ?? saving.failure} />
      <div class="lp-actions">
        {commit.change !== "deleted" && (
          <button onClick={toggle}>{isConfirming ? "Cancel" : "Go back to this version"}</button>
        )}
        {isConfirming && (
          <RestoreButton
            params={{ path, at: commit.sha, seen: answer?.seen }}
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

/** Shows a diff. With `from`, each block that it removed can be put back from that version. */
export function DiffLines({ diff, from }: { diff: Diff; from?: Source | false }) {
  return (
    <div class="lp-diff" tabIndex={0}>
      {runsOf(diff).map(({ lines, block }) => (
        <div class={`lp-${lines[0]?.kind}`}>
          {lines.map((line) => (
            <div dir="auto">
              <Highlighted {...line} />
            </div>
          ))}
          {block && from && (
            <RestoreButton
              params={{ ...from, lines: block }}
              label="Put this back"
              outcome={`Put it back where it stood in ${nameOf(from.path)}.`}
            />
          )}
        </div>
      ))}
      {diff.truncated && <div>…</div>}
      {!diff.lines.length && <div class="lp-muted">No line differs.</div>}
    </div>
  );
}

/** Groups the lines of a diff. A block that can be put back is one run, and shows whole. */
function runsOf({ lines, blocks, texts }: Diff): Run[] {
  const runs: Run[] = [];
  for (const line of lines) {
    const number = line.old_line ?? 0;
    const index = blocks.findIndex(([first, last]) => first <= number && number <= last);
    const [block, run] = [blocks[index], runs.at(-1)];
    if (!block && !run?.block && run?.lines[0]?.kind === line.kind) run.lines.push(line);
    else if (!block || block[0] === block[1]) runs.push({ lines: [line], block });
    // The diff may take a line of the block for unchanged, such as a fence's.
    else if (!runs.some((each) => each.block === block)) {
      const whole = texts[index]?.split("\n") ?? [];
      runs.push({ lines: whole.map((text) => ({ ...line, text, highlights: [] })), block });
    }
  }
  return runs;
}
