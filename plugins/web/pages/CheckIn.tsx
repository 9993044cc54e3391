import type { Result } from "../../shared/api";
import { useQuery, useStatus } from "../../shared/hooks";
import { counted } from "../../shared/text";
import { Empty, Loaded, Page } from "../parts";
import { ReviewItems } from "../ReviewItems";

/** Asks what waits for the person. With a limit of 0 it only counts, and does so less often. */
export function useCheckIn(limit?: number) {
  const status = useStatus();
  // Held changes and conflicts send no notice, but they show in the status.
  const version = [status?.git.held.length, status?.sync.conflicts.length].join();
  return useQuery("checkin", { limit }, { version, perCommit: limit === 0 });
}

export function CheckIn() {
  const vitality = useQuery("vitality", {}, { perCommit: true }).answer;
  return (
    <Page title="Check-in" about="What waits for your verdict, the most pressing first.">
      <Loaded query={useCheckIn()}>
        {({ items, total }) => (
          <>
            <ReviewItems items={items}>
              <Empty title="Nothing waits for you">
                Assistants’ proposals, held deletions, conflicts and due todos come here.
              </Empty>
            </ReviewItems>
            {total > items.length && (
              <p class="note">{counted(total - items.length, "more item")} will follow these.</p>
            )}
            {/* It loads later than the items, so above them it would push their buttons down. */}
            {vitality && <Vitality {...vitality} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Vitality({ score, terms }: Result<"vitality">) {
  return (
    <section class="card vitality" aria-label="Vitality">
      <p>
        <strong>{Math.round(score)}</strong> vitality
      </p>
      {terms.map(({ name, value, detail }) => (
        <label>
          {name} <progress value={value} /> <span class="note">{detail}</span>
        </label>
      ))}
    </section>
  );
}
