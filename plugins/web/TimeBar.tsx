import { useEffect, useState } from "preact/hooks";

import { useAction, useQuery, useStatus } from "../shared/hooks";
import { useHost } from "../shared/host";
import { useKeys } from "./keys";
import { formatTime } from "../shared/text";
import { replaceRoute } from "./route";

const SLIDER_COMMITS = 2000;
const SETTLE_MS = 120;

/** Lists the vault's commits from `at` back, newest first. */
export function useCommits(limit: number, at?: string) {
  const head = useStatus()?.git.head;
  return useQuery("history", head ? { limit, at } : null, { perCommit: true });
}

/** The slider that moves every page to a past commit. */
export function TimeBar({ at }: { at?: string }) {
  const { client } = useHost();
  const commits = useCommits(SLIDER_COMMITS).answer?.commits ?? [];
  const [shown, older] = useCommits(2, at).answer?.commits ?? [];
  const jump = useAction();
  // A position counts commits back from now. A commit beyond the slider's range lies at its end.
  const stepsTo = at ? commits.findIndex(({ sha }) => sha === at) + 1 || commits.length : 0;
  const [dragged, setDragged] = useState<number | null>(null);
  const steps = dragged ?? stepsTo;
  const commit = dragged === null ? at && shown : commits[dragged - 1];

  useEffect(() => {
    if (dragged === null) return;
    const timer = setTimeout(() => replaceRoute({ at: commits[dragged - 1]?.sha }), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [dragged]);
  useEffect(() => setDragged((now) => (now === stepsTo ? null : now)), [stepsTo, dragged]);

  const back = () => {
    if (steps < commits.length) setDragged(steps + 1);
    else if (at && older && dragged === null) replaceRoute({ at: older.sha });
  };
  const toNow = () => (setDragged(null), replaceRoute({ at: undefined }));
  useKeys({ "[": back, "]": () => setDragged(Math.max(0, steps - 1)), n: toNow });

  const goToDay = (day: string) =>
    jump.run(async () => {
      const { commits } = await client.call("history", { at: day, limit: 1 });
      replaceRoute({ at: commits[0]?.sha });
    });

  if (!commits.length) return null;
  const label = commit ? formatTime(commit.time) : steps ? "…" : "Now";
  return (
    <section class={steps ? "time past" : "time"} aria-label="Time">
      <output>
        <strong>{label}</strong>
        <span role={jump.failure && "alert"}>
          {jump.failure?.message ?? (commit ? commit.subject : "Drag to see the vault as it was")}
        </span>
      </output>
      <input
        type="range"
        aria-label="Commit"
        aria-valuetext={label}
        min={-commits.length}
        max={0}
        value={-steps}
        onInput={(event) => setDragged(Math.abs(event.currentTarget.valueAsNumber))}
      />
      <input
        type="date"
        aria-label="Go to a day"
        onChange={({ currentTarget: { value } }) => value >= "1970" && goToDay(value)}
      />
      <button disabled={!steps} onClick={toNow}>
        Back to now
      </button>
    </section>
  );
}
