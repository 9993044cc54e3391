import type { Entity } from "../api";
import { useQuery } from "../hooks";
import { EntityLink, Problem, Quote, Section } from "./parts";

/** Lists the notes that resemble an entity, and those that name it without linking to it. */
export function Related({ entity, at }: { entity: string; at?: string }) {
  const { answer, failure } = useQuery("related", { entity, at }, { perCommit: true });
  if (!answer) return <Problem failure={failure} />;
  return (
    <>
      <Section title="Similar notes" class="lp-property" rows={answer.cards.map(entityRow)} />
      <Section
        title="Similar in meaning (inferred)"
        class="lp-inferred lp-property"
        rows={answer.inferred?.map(entityRow) ?? []}
      />
      <Section
        title="Unlinked mentions"
        rows={answer.unlinked.map((mention) => (
          <li>
            <span class="lp-label">{mention.label}</span>
            <Quote of={mention} />
          </li>
        ))}
      />
    </>
  );
}

function entityRow(entity: Entity) {
  return (
    <li>
      <EntityLink entity={entity} />
    </li>
  );
}
