import { useQuery } from "../hooks";
import { EntityRow, mentionRow, Problem, Section } from "./parts";

/** Lists the notes that resemble an entity, and those that name it without linking to it. */
export function Related({ entity, at }: { entity: string; at?: string }) {
  const { answer, failure } = useQuery("related", { entity, at }, { perCommit: true });
  if (!answer) return <Problem failure={failure} />;
  const similar = answer.cards.map((card) => <EntityRow of={card} />);
  const inferred = answer.inferred?.map((card) => <EntityRow of={card} />) ?? [];
  const unlinked = answer.unlinked.map((each) => mentionRow(each.label, each.path, [each]));
  return (
    <>
      <Section title="Similar notes" class="lp-property" rows={similar} />
      <Section
        title="Similar in meaning (inferred)"
        class="lp-inferred lp-property"
        rows={inferred}
      />
      <Section title="Unlinked mentions" rows={unlinked} />
    </>
  );
}
