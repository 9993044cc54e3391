/** The switches of the inferred layers. */
import { useEffect, useState } from "preact/hooks";

import type { Params, Result } from "../shared/api";
import { useAction, useQuery } from "../shared/hooks";
import { useHost } from "../shared/host";
import { counted } from "../shared/text";
import { Problem } from "../shared/views/parts";
import { Confirm } from "./Queue";

type Layer = Result<"layers">["layers"][number];
type LayerSetting = Params<"set_layer">;

const TITLES: Record<string, string> = {
  semantic: "Search by meaning",
  gnn: "Link prediction",
  llm: "Local language model",
  ocr: "Text in pictures",
};
const BUSY_POLL_MS = 1000;
const IDLE_POLL_MS = 5000;

/** A change of a layer that waits for the person's consent. */
interface Request {
  layer: Layer;
  setting: LayerSetting;
}

export function Layers() {
  const { client } = useHost();
  const [request, setRequest] = useState<Request>();
  const { answer, failure } = useQuery("layers", {});
  const action = useAction();

  // A layer's work sends no change notice, so the page polls while one is on.
  const on = answer?.layers.filter((layer) => layer.on) ?? [];
  const delay = on.length && (on.some((each) => each.pending) ? BUSY_POLL_MS : IDLE_POLL_MS);
  useEffect(() => {
    const timer = delay && setInterval(() => void client.refresh(), delay);
    return () => clearInterval(timer);
  }, [delay]);

  async function apply(setting: LayerSetting | null) {
    setRequest(undefined);
    if (setting) await action.run(() => client.call("set_layer", setting));
    await client.refresh();
  }

  return (
    <>
      <p class="note">
        Guesses are made on this device. None enters your notes until you approve it.
      </p>
      <Problem failure={action.failure ?? failure} />
      {answer?.layers.map((layer) => (
        <LayerCard layer={layer} ask={(setting) => setRequest({ layer, setting })} apply={apply} />
      ))}
      {request && <Confirmation {...request} apply={apply} />}
    </>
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

function Confirmation(props: Request & { apply(setting: LayerSetting | null): void }) {
  const { layer, setting, apply } = props;
  const { on } = setting;
  const part = layer.switches.find(({ name }) => setting.switches?.[name]);
  const what = part?.name ?? TITLES[layer.name]?.toLowerCase();
  const label = on ? "Turn on" : "Turn off";
  const reply = (isSure: boolean) => apply(isSure ? { ...setting, consent: on } : null);
  return (
    <Confirm title={`${label} ${what}?`} label={label} reply={reply}>
      {part && <p>{part.summary}</p>}
      <p>{on ? layer.consent : "What it has worked out is discarded. What you approved stays."}</p>
    </Confirm>
  );
}
