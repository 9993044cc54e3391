import { useEffect, useState } from "preact/hooks";

import type { Entity, Result } from "../api";
import { nameOf } from "../files";
import { useAction, useQuery } from "../hooks";
import { useHost } from "../host";
import { displayName, formatKey } from "../text";
import { write } from "../writes";
import { Badges, Problem } from "./parts";
import { Picker } from "./Picker";
import { announce } from "./Toast";

type Candidate = Result<"reason_targets">["targets"][number];
type Props = { entity: Entity; onDone(): void };

/** Adds a reason to an entity in two picks: first the role, then the other note. */
export function AddReason(props: Props) {
  const { entity, onDone } = props;
  const [key, setKey] = useState<string>();
  useEffect(() => {
    window.addEventListener("popstate", onDone); // A browser's Back works even behind a dialog.
    return () => window.removeEventListener("popstate", onDone);
  }, [onDone]);
  return (
    <div class="lp-add-reason">
      <p>
        <span class="lp-label">{displayName(entity)}</span>{" "}
        <span class="lp-relation">{key && formatKey(key)}</span> …
      </p>
      <p class="lp-muted">This changes {entity.path}.</p>
      {key ? <TargetPicker {...props} roleKey={key} /> : <RolePicker onPick={setKey} />}
      <button onClick={onDone}>Cancel</button>
    </div>
  );
}

function RolePicker({ onPick }: { onPick(key: string): void }) {
  const [typed, setTyped] = useState("");
  const { answer, failure, isLoading } = useQuery("complete", { kind: "key", typed });
  return (
    <Picker
      label="How is the other note related?"
      text={typed}
      onText={setTyped}
      choices={answer?.items.filter(({ causal }) => causal) ?? []}
      isStale={isLoading}
      onPick={({ text }) => onPick(text)}
      show={({ text, meaning }) => (
        <>
          <span class="lp-label">{text}</span> <span class="lp-muted">{meaning}</span>
        </>
      )}
    >
      <Problem failure={failure} />
    </Picker>
  );
}

function TargetPicker({ entity, roleKey: key, onDone }: Props & { roleKey: string }) {
  const host = useHost();
  const [query, setQuery] = useState("");
  const about = { path: entity.id, key };
  const { answer, failure, isLoading } = useQuery("reason_targets", { ...about, query });
  const action = useAction();

  async function add(target: Candidate) {
    const reason = { ...about, target: target.id };
    const isInEditor = await host.writeReason?.(reason, entity.path ?? "");
    const receipt = isInEditor ? undefined : await write(host, "add_reason", reason);
    const path = nameOf(receipt?.paths[0] ?? entity.path ?? "");
    announce(`Added “${formatKey(key)} ${target.label}” to ${path}.`, receipt);
    onDone();
    await host.client.refresh();
  }

  return (
    <Picker
      label={`${key}: which note?`}
      text={query}
      onText={setQuery}
      choices={answer?.targets ?? []}
      isStale={isLoading}
      startsUnselected={answer?.left_out}
      onPick={(target) => action.run(() => add(target))}
      show={(target) => (
        <>
          <span class="lp-label">{target.label}</span>
          <Badges entity={target} />
          <div class="lp-muted">{target.path}</div>
        </>
      )}
    >
      <Problem failure={failure ?? action.failure} />
      {answer?.left_out && <p role="status">That is linked already, or cannot be a reason.</p>}
      {answer?.targets.length === 0 && !answer.left_out && (
        <p class="lp-muted">{query ? "No note fits." : "Type a note’s name."}</p>
      )}
    </Picker>
  );
}
