import { useState } from "preact/hooks";

import { useStableList, useStatus } from "../../shared/hooks";
import { useDisputes } from "../../shared/views/Disputes";
import { Problem } from "../../shared/views/parts";
import { Empty, Page, PageLink } from "../parts";
import { Queue } from "../Queue";

export function Conflicts() {
  const status = useStatus();
  const conflicts = useStableList(status?.sync.conflicts ?? [], ({ copy }) => copy);
  const [chosen, choose] = useState(0);
  const current = conflicts[chosen]?.item;
  return (
    <Page
      title="Sync conflicts"
      about="Two devices changed the same words. All their other edits are merged already."
    >
      {conflicts.length > 1 && (
        <div class="lp-tabs" role="group" aria-label="Notes">
          {conflicts.map(({ item, isGone }, index) => (
            <button
              aria-pressed={index === chosen}
              class={isGone ? "settled" : ""}
              onClick={() => choose(index)}
            >
              {item.path}
            </button>
          ))}
        </div>
      )}
      {current && <Conflict key={current.copy} path={current.path} copy={current.copy} />}
      {status?.sync.conflicts.length === 0 && (
        <Empty title="No conflicts">Every change has merged.</Empty>
      )}
    </Page>
  );
}

function Conflict({ path, copy }: { path: string; copy: string }) {
  const { questions, failure } = useDisputes(copy);
  return (
    <section class="titled" aria-label={path}>
      <h3>
        <PageLink to={{ path }}>{path}</PageLink>
      </h3>
      <Queue questions={questions} />
      <Problem failure={failure} />
    </section>
  );
}
