import { useState } from "preact/hooks";

import type { Result } from "../shared/api";
import { useAction } from "../shared/hooks";
import { useHost } from "../shared/host";
import { counted } from "../shared/text";
import { Problem } from "../shared/views/parts";
import { useKeys } from "./keys";
import { PageLink, Rows } from "./parts";

type Report = Result<"consolidate">;

/** The button that looks for duplicates and contradictions now, and what else that did. */
export function Consolidation() {
  const { client } = useHost();
  const [report, setReport] = useState<Report>();
  const action = useAction();
  const run = () =>
    action.run(async () => {
      setReport(await client.call("consolidate", {}));
      await client.refresh();
    });
  useKeys({ c: run });
  return (
    <>
      <div class="actions">
        <button class="primary" disabled={action.isBusy} onClick={run}>
          Consolidate now <kbd>c</kbd>
        </button>
        <span class="note" role="status">
          {action.isBusy ? "Consolidating…" : report && summary(report)}
        </span>
      </div>
      <Problem failure={action.failure} />
      <Rows title="Strengthened" rows={report?.reinforced ?? []}>
        {({ a, b, before, after }) => (
          <>
            <PageLink to={a} /> and <PageLink to={b} />
            <span class="aside">
              {before.toFixed(2)} → {after.toFixed(2)}
            </span>
          </>
        )}
      </Rows>
      <Rows title="Faded, since you marked them ephemeral" rows={report?.decayed ?? []}>
        {(each) => (
          <>
            <PageLink to={each} />
            <span class="aside">
              confidence {each.confidence.toFixed(2)} after {counted(each.days, "day")}
            </span>
          </>
        )}
      </Rows>
    </>
  );
}

function summary({ reinforced, decayed, proposals, reason }: Report): string {
  const done = `${counted(reinforced.length, "pair")} strengthened, ${decayed.length} faded`;
  const caveat = reinforced.length + decayed.length ? reason : ""; // or else it repeats the zeros
  return `${done}, ${counted(proposals.length, "proposal")}. ${caveat ?? ""}`;
}
