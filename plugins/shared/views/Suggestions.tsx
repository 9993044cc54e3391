/** Links that laplasd proposes for an entity. None is written until the person accepts it. */
import type { Panel, Prediction } from "../api";
import { useQuery, useStatus } from "../hooks";
import { type Host, useHost } from "../host";
import { formatKey } from "../text";
import { write } from "../writes";
import { Quote } from "./parts";
import { type Choice, QuestionSection } from "./Questions";

const PREDICTIONS_SHOWN = 3;

/** Shows the links that a sentence in a note hints at, each with that sentence. */
export function SuggestedLinks({ suggested }: Pick<Panel, "suggested">) {
  const host = useHost();
  const questions = suggested.map(
    ({ item, child_label, key, parent_label, path, line, quote }) => ({
      id: item,
      body: (
        <>
          <Statement source={child_label} role={formatKey(key)} target={parent_label} />
          <Quote of={{ path, line, text: quote }} />
        </>
      ),
      choices: acceptOrReject(host, item),
    }),
  );
  return <QuestionSection title="Suggested links" class="lp-inferred" questions={questions} />;
}

/** Shows what the inferred layers predict, if one of them is on. */
export function Predictions({ entity }: { entity: string }) {
  const host = useHost();
  const status = useStatus();
  const isOn = status?.layers.gnn || status?.layers.llm;
  // A layer's work sends no notice, so each new status repeats the query.
  const { answer } = useQuery("predictions", isOn ? { entity, k: PREDICTIONS_SHOWN } : null, {
    perCommit: true,
    version: status,
  });
  const questions = (answer?.inferred ?? []).map((prediction) => ({
    id: prediction.item ?? "",
    body: <PredictionText prediction={prediction} />,
    choices: acceptOrReject(host, prediction.item ?? ""),
  }));
  return (
    <QuestionSection title="Predictions (inferred)" class="lp-inferred" questions={questions} />
  );
}

function PredictionText({ prediction }: { prediction: Prediction }) {
  const { source, role, target, text, layer, confidence, reason } = prediction;
  return (
    <>
      {source && role && target ? (
        <Statement source={source.label} role={formatKey(role)} target={target.label} />
      ) : (
        <div dir="auto">{text}</div>
      )}
      <div class="lp-muted">
        {Math.round(100 * confidence)}%, by {layer}. {reason}
      </div>
    </>
  );
}

/** Writes a link as a sentence, in the direction in which accepting it will record it. */
function Statement({ source, role, target }: { source: string; role: string; target: string }) {
  return (
    <div dir="auto">
      <span class="lp-label">{source}</span> <span class="lp-relation">{role}</span>{" "}
      <span class="lp-label">{target}</span>
    </div>
  );
}

function acceptOrReject(host: Host, item: string): Choice[] {
  return [
    { label: "Accept", act: () => write(host, "review", { item, verdict: "accept" }) },
    { label: "Reject", act: () => write(host, "review", { item, verdict: "reject" }) },
  ];
}
