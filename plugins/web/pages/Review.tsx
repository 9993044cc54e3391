/** The one page for all that waits for the person's verdict, and for their recent verdicts. */
import { useEffect } from "preact/hooks";

import { BUSY_POLL_MS } from "../../shared/client";
import { useQuery, useStatus } from "../../shared/hooks";
import { useHost } from "../../shared/host";
import { counted, formatTimeBriefly } from "../../shared/text";
import { UndoButton } from "../../shared/views/Toast";
import { Consolidation } from "../Consolidation";
import { Layers } from "../Layers";
import { Empty, Loaded, Page } from "../parts";
import { Queue } from "../Queue";
import { ItemCards, Kind, Links } from "../ReviewItems";
import { address, type Route } from "../route";

const PATIENTLY = { cancelRefetch: false };
const EVERYTHING = { page: "checkin", title: "Check-in", kinds: [], Tools: undefined };
/** Each filter has an address, the kinds of item that it lists, and perhaps a view above them. */
export const FILTERS = [
  EVERYTHING,
  { page: "conflicts", title: "Sync conflicts", kinds: ["conflict"] },
  {
    page: "consolidation",
    title: "Consolidation",
    kinds: ["contradiction", "duplicate", "rename"],
    Tools: Consolidation,
  },
  { page: "foresight", title: "Foresight", kinds: ["prediction"], Tools: Layers },
];

export function Review({ page }: Route) {
  const filter = FILTERS.find((each) => each.page === page) ?? EVERYTHING;
  const query = useQuery("checkin", { kinds: filter.kinds });
  const { client } = useHost();
  // No notice tells of a layer's work, or of a hold that changes no file, which the status shows.
  const showsLayers = Object.keys(useStatus()?.layers ?? {}).length > 0 && filter.Tools === Layers;
  useEffect(() => {
    const status = () => client.answers.refetchQueries({ queryKey: ["status"] }, PATIENTLY);
    const timer = setInterval(showsLayers ? () => client.refresh() : status, BUSY_POLL_MS);
    return () => clearInterval(timer);
  }, [showsLayers]);
  const countOf = (kinds: string[]) =>
    Object.entries(query.answer?.counts ?? {})
      .filter(([kind]) => !kinds.length || kinds.includes(kind))
      .reduce((sum, [, count]) => sum + count, 0);
  return (
    <Page title="Review" about="What waits for your verdict, the most pressing first." wide>
      <nav class="filters" aria-label="Filters">
        {FILTERS.map((each) => (
          <a href={address({ page: each.page })} aria-current={each === filter}>
            {each.title} <span class="note">{countOf(each.kinds) || ""}</span>
          </a>
        ))}
      </nav>
      <div class="review">
        <div>
          {filter.Tools && <filter.Tools />}
          <Loaded query={query.isLoading ? { isLoading: true } : query}>
            {({ items, total }) => (
              <>
                <Queue>
                  {items.map((item) => (
                    // An item that has changed is a new question, with nothing asked about it yet.
                    <ItemCards key={[item.item, item.title, item.paths].join()} item={item} />
                  ))}
                </Queue>
                {!total && (
                  <Empty title="Nothing waits for you here">New items show at once.</Empty>
                )}
                {total > items.length && (
                  <p class="note">{counted(total - items.length, "more item")} will follow.</p>
                )}
              </>
            )}
          </Loaded>
        </div>
        <aside aria-label="Recent verdicts and vitality" tabIndex={0}>
          <Recent />
          <Vitality />
        </aside>
      </div>
    </Page>
  );
}

function Recent() {
  const verdicts = useQuery("verdicts", {}).answer?.verdicts ?? [];
  return (
    <section class="titled recent" aria-label="Recent verdicts" hidden={!verdicts.length}>
      <h3>Recent verdicts</h3>
      <ul>
        {verdicts.map((each) => (
          <li key={each.id} class="card">
            <p dir="auto">
              <Kind kind={each.item_kind} /> {each.title}
            </p>
            <Links {...each} />
            <strong>{each.choice}</strong>
            <div class="actions">
              {each.is_final ? "This cannot be undone." : <UndoButton op={each.id} />}
              <span class="aside">{formatTimeBriefly(new Date(1000 * each.time).toJSON())}</span>
            </div>
          </li>
        ))}
      </ul>
    </section>
  );
}

function Vitality() {
  const { answer } = useQuery("vitality", {}, { perCommit: true });
  if (!answer) return null;
  return (
    <section class="card vitality" aria-label="Vitality">
      <p>
        <strong>{answer.score}</strong> vitality
      </p>
      {answer.terms.map(({ name, value, detail }) => (
        <label>
          {name} <progress value={value} /> <span class="note">{detail}</span>
        </label>
      ))}
    </section>
  );
}
