/** The switches of the inferred layers. */
import type { Params, Result } from "../shared/api";
import { useAction, useQuery } from "../shared/hooks";
import { useHost } from "../shared/host";
import { counted } from "../shared/text";
import { useConfirm } from "../shared/views/Dialog";
import { Problem } from "../shared/views/parts";

type Layer = Result<"layers">["layers"][number];
type LayerSetting = Params<"set_layer">;

const TITLES: Record<string, string> = {
  semantic: "Search by meaning",
  gnn: "Link prediction",
  llm: "Local language model",
  ocr: "Text in pictures",
};

export function Layers() {
  const { answer } = useQuery("layers", {});
  return (
    <>
      <p class="note">
        Guesses are made on this device. None enters your notes until you approve it.
      </p>
      {answer?.layers.map((layer) => (
        <LayerCard {...layer} />
      ))}
    </>
  );
}

function LayerCard(layer: Layer) {
  const { client } = useHost();
  const action = useAction();
  const [dialog, confirm] = useConfirm();
  const { on, pending, total } = layer;
  const name = layer.name as LayerSetting["name"];
  const apply = (setting: Omit<LayerSetting, "name">) =>
    action.run(() =>
      client.call("set_layer", { name, ...setting }).finally(() => client.refresh()),
    );

  /** Asks before it turns the layer on or off, or turns on a part of it. */
  async function ask(on: boolean, part?: Layer["switches"][number]) {
    const label = on ? "Turn on" : "Turn off";
    const effect = on
      ? layer.consent
      : "What it has worked out is discarded. What you approved stays.";
    const body = [part && <p>{part.summary}</p>, <p>{effect}</p>];
    if (await confirm(`${label} ${part?.name ?? TITLES[name]?.toLowerCase()}?`, body, label))
      await apply({ on, consent: on, switches: part && { [part.name]: true } });
  }
  return (
    <section class="card layer" aria-label={TITLES[name]}>
      <Switch
        title={TITLES[name] ?? name}
        about={layer.summary}
        on={on}
        disabled={!layer.installed && !on}
        flip={() => ask(!on)}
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
            flip={() => (each.on ? apply({ on, switches: { [each.name]: false } }) : ask(on, each))}
          />
        ))}
      <Problem failure={action.failure} />
      {dialog}
    </section>
  );
}

type SwitchProps = { title: string; about: string; on: boolean; disabled?: boolean; flip(): void };

function Switch({ title, about, on, disabled, flip }: SwitchProps) {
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
