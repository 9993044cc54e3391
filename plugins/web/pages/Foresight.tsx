/** The page with the switches of the inferred layers, and their predictions. */
import { useEffect, useState } from "preact/hooks";

import type { Params, Prediction, Result } from "../../shared/api";
import { useAction, useQuery } from "../../shared/hooks";
import { useHost } from "../../shared/host";
import { counted } from "../../shared/text";
import { ActionButton, Problem } from "../../shared/views/parts";
import { acceptOrReject, PredictionText } from "../../shared/views/Suggestions";
import { Dialog, Empty, Loaded, Page, PageLink } from "../parts";
import { Queue } from "../Queue";

type Layer = Result<"layers">["layers"][number];
type LayerSetting = Params<"set_layer">;

const TITLES: Record<string, string> = {
  semantic: "Search by meaning",
  gnn: "Link prediction",
  llm: "Local language model",
};
const BUSY_POLL_MS = 1000;
const IDLE_POLL_MS = 5000;

/** A change of a layer that waits for the person's consent. */
interface Request {
  layer: Layer;
  setting: LayerSetting;
}

export function Foresight() {
  const host = useHost();
  const { client } = host;
  const [version, setVersion] = useState(0);
  const [request, setRequest] = useState<Request>();
  const layers = useQuery("layers", {}, { version });
  const predictions = useQuery("predictions", { k: 100 }, { version });
  const action = useAction();
  const askAgain = () => setVersion((before) => before + 1);

  // A layer's work sends no change notice, so this page polls while one is on.
  const on = layers.answer?.layers.filter((layer) => layer.on) ?? [];
  useEffect(() => {
    if (!on.length) return;
    const timer = setTimeout(
      askAgain,
      on.some((each) => each.pending) ? BUSY_POLL_MS : IDLE_POLL_MS,
    );
    return () => clearTimeout(timer);
  }, [layers.answer]);

  async function apply(setting: LayerSetting) {
    setRequest(undefined);
    await action.run(() => client.call("set_layer", setting));
    await client.refresh();
  }

  const asQuestion = (prediction: Prediction) => ({
    id: prediction.item ?? "",
    body: (
      <>
        <PredictionText prediction={prediction} />
        <p class="links">
          {[prediction.source, prediction.target].map((end) => end && <PageLink to={end} />)}
        </p>
      </>
    ),
    choices: acceptOrReject(host, prediction.item ?? ""),
  });

  return (
    <Page
      title="Foresight"
      about="Guesses made on this device. Each is off until you turn it on, and none enters your notes until you approve it."
    >
      <Problem failure={action.failure} />
      <Loaded query={layers}>
        {(answer) =>
          answer.layers.map((layer) => (
            <LayerCard
              layer={layer}
              ask={(setting) => setRequest({ layer, setting })}
              apply={apply}
            />
          ))
        }
      </Loaded>
      <h3>Predictions</h3>
      <Loaded query={predictions}>
        {({ inferred }) => (
          <Queue questions={inferred.map(asQuestion)}>
            <Empty title="No predictions">
              {on.some(({ name }) => name !== "semantic")
                ? "New ones come here, and are drawn dashed in the graph."
                : "Turn on link prediction or a local model to get some."}
            </Empty>
          </Queue>
        )}
      </Loaded>
      {request && <Confirmation {...request} apply={apply} onClose={() => setRequest(undefined)} />}
    </Page>
  );
}

type Setter = (setting: LayerSetting) => void;

function LayerCard({ layer, ask, apply }: { layer: Layer; ask: Setter; apply: Setter }) {
  const { on, pending, total } = layer;
  const name = layer.name as LayerSetting["name"];
  return (
    <section class="card layer" aria-label={TITLES[name]}>
      <Switch
        title={TITLES[name] ?? name}
        about={layer.summary}
        on={on}
        disabled={!layer.installed && !on}
        flip={() => ask({ name, on: !on })}
      />
      {on && layer.model && <p class="note">Model: {layer.model}</p>}
      {pending > 0 && (
        <label class="note">
          <progress value={total - pending} max={total} /> {counted(pending, "note")} to go
        </label>
      )}
      {(layer.reason || layer.remedy) && (
        <p class={layer.state === "failing" ? "failing" : "note"}>
          {layer.reason} {layer.remedy}
        </p>
      )}
      {on &&
        layer.switches.map((each) => (
          <Switch
            title={each.name}
            about={each.summary}
            on={each.on}
            flip={() => (each.on ? apply : ask)({ name, on, switches: { [each.name]: !each.on } })}
          />
        ))}
    </section>
  );
}

function Switch(props: {
  title: string;
  about: string;
  on: boolean;
  disabled?: boolean;
  flip(): void;
}) {
  const { title, about, on, disabled, flip } = props;
  return (
    <label class="switch">
      <span>
        <strong>{title}</strong> <span class="note">{about}</span>
      </span>
      <button
        role="switch"
        aria-label={title}
        aria-checked={on}
        disabled={disabled}
        onClick={flip}
      />
    </label>
  );
}

function Confirmation({
  layer,
  setting,
  apply,
  onClose,
}: Request & { apply: Setter; onClose(): void }) {
  const { on } = setting;
  const part = layer.switches.find(({ name }) => setting.switches?.[name]);
  const what = part?.name ?? TITLES[layer.name]?.toLowerCase();
  return (
    <Dialog title={`Turn ${on ? "on" : "off"} ${what}?`} onClose={onClose}>
      {part && <p>{part.summary}</p>}
      <p>{on ? layer.consent : "What it has worked out is discarded. What you approved stays."}</p>
      <div class="actions">
        <button onClick={onClose}>Cancel</button>
        <ActionButton class="primary" onAct={() => apply({ ...setting, consent: on })}>
          Turn {on ? "on" : "off"}
        </ActionButton>
      </div>
    </Dialog>
  );
}
