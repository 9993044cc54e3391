/** A message at the bottom of the view that says what a button did, and offers to undo it. */
import { useAction, useObserved } from "../hooks";
import { useHost } from "../host";
import { Observable } from "../observable";
import type { Undo } from "../writes";
import { ActionButton, Problem } from "./parts";

const latest = new Observable<{ text: string; undo?: Undo } | null>(null);

export function announce(text: string, undo?: Undo): void {
  latest.set({ text, undo });
}

export function dismissToast(): void {
  latest.set(null);
}

export function Toast() {
  const { client } = useHost();
  const { text, undo } = useObserved(latest) ?? {};
  const action = useAction();
  const takeBack = () =>
    action.run(async () => {
      await undo?.();
      announce("Undone.");
      await client.refresh();
    });
  return (
    <div role="status" class="lp-toast" hidden={!text}>
      <span>{text}</span>
      <Problem failure={undo && action.failure} />
      {undo && <ActionButton onAct={takeBack}>Undo</ActionButton>}
      <button aria-label="Dismiss" onClick={dismissToast}>
        ✕
      </button>
    </div>
  );
}
