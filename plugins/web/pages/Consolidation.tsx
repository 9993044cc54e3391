import { useState } from "preact/hooks";

import type { Result } from "../../shared/api";
import { useAction } from "../../shared/hooks";
import { useHost } from "../../shared/host";
import { Problem } from "../../shared/views/parts";
import { useKeys } from "../keys";
import { counted } from "../../shared/text";
import { Loaded, Empty, PageLink, Page, Rows } from "../parts";
import { ReviewItems } from "../ReviewItems";
import { useCheckIn } from "./CheckIn";

type Report = Result<"consolidate">;

const PROPOSALS = ["contradiction", "duplicate", "rename"];

/** The page that looks for duplicates and contradictions, and lists those that it found. */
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
    <Page
      title="Consolidation"
      about="Once a day, laplasd strengthens what is recalled together and looks for duplicates and contradictions. Only your approval writes a link."
    >
      <div class="actions">
        <button class="primary" disabled={action.isBusy} onClick={run}>
          Consolidate now <kbd>c</kbd>
        </button>
        <span class="note" role="status">
          {action.isBusy ? "Consolidating…" : report && summary(report)}
        </span>
      </div>
      <Problem failure={action.failure} />
      <Loaded query={useCheckIn(1000)}>
        {({ items }) => (
          <ReviewItems items={items.filter(({ kind }) => PROPOSALS.includes(kind))}>
            <Empty title="No proposals">No likely duplicate or contradiction waits for you.</Empty>
          </ReviewItems>
        )}
      </Loaded>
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
    </Page>
  );
}

function summary({ reinforced, decayed, proposals, reason }: Report): string {
  const done = `${counted(reinforced.length, "pair")} strengthened, ${decayed.length} faded`;
  return `${done}, ${counted(proposals.length, "proposal")}. ${reason ?? ""}`;
}
