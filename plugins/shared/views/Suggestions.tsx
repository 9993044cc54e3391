/** Links that laplasd proposes for an entity. None is written until the person accepts it. */
import type { ComponentChildren } from "preact";

import type { Panel } from "../api";
import { useQuery, useStatus } from "../hooks";
import { useHost } from "../host";
import { formatKey } from "../text";
import { Quote } from "./parts";
import { QuestionSection, verdictsOn } from "./Questions";

const PREDICTIONS_SHOWN = 3;

/** Shows the links that a sentence in a note hints at, each with that sentence. */
export function SuggestedLinks({ suggested }: Pick<Panel, "suggested">) {
  const proposals = suggested.map(({ item, child_label, key, parent_label, quote, ...place }) => ({
    id: item,
    body: [statement(child_label, key, parent_label), <Quote of={{ ...place, text: quote }} />],
  }));
  return <Proposals title="Suggested links" of={proposals} />;
}

/** Shows what the inferred layers predict, if one of them is on. */
export function Predictions({ entity }: { entity: string }) {
  const status = useStatus();
  const isOn = status?.layers.gnn || status?.layers.llm;
  // A layer's work sends no notice, so each new status repeats the query.
  const { answer } = useQuery("predictions", isOn ? { entity, k: PREDICTIONS_SHOWN } : null, {
    perCommit: true,
    version: status,
  });
  const proposals = (answer?.inferred ?? []).map(({ item, source, role, target, ...each }) => ({
    id: item ?? "",
    body: [
      source && role && target ? (
        statement(source.label, role, target.label)
      ) : (
        <div dir="auto">{each.text}</div>
      ),
      <div class="lp-muted">
        {Math.round(100 * each.confidence)}%, by {each.layer}. {each.reason}
      </div>,
    ],
  }));
  return <Proposals title="Predictions (inferred)" of={proposals} />;
}

/** Writes a link as a sentence, in the direction in which accepting it will record it. */
function statement(source: string, role: string, target: string) {
  return (
    <div dir="auto">
      <span class="lp-label">{source}</span> <span class="lp-relation">{formatKey(role)}</span>{" "}
      <span class="lp-label">{target}</span>
    </div>
  );
}

function Proposals(props: { title: string; of: { id: string; body: ComponentChildren }[] }) {
  const host = useHost();
  const questions = props.of.map(({ id, body }) => {
    return {
      id,
      body,
      choices: verdictsOn({ item: id, accept: "Accept", reject: "Reject" }, host),
    };
  });
  return <QuestionSection title={props.title} class="lp-inferred" questions={questions} />;
}
