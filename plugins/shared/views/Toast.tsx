/** A message at the bottom of the view that says what a button did, and offers to undo it. */
import { signal } from "@preact/signals";

import { useAction } from "../hooks";
import { useHost } from "../host";
import { type Receipt, report, undo, undoable } from "../writes";
import { ActionButton, Problem } from "./parts";

const latest = signal<{ text: string; op?: string | null } | null>(null);

/** Without a receipt, the change was not laplasd's to make, or to undo. */
export function announce(outcome: string, receipt?: Receipt): void {
  latest.value = { text: receipt ? report(receipt, outcome) : outcome, op: undoable(receipt) };
}

export function dismissToast(): void {
  latest.value = null;
}

export function Toast() {
  const { text, op } = latest.value ?? {};
  return (
    <div role="status" class="lp-toast" hidden={!text}>
      <span>{text}</span>
      {op && <UndoButton key={op} op={op} />}
      <button aria-label="Dismiss" onClick={dismissToast}>
        ✕
      </button>
    </div>
  );
}

export function UndoButton({ op }: { op: string }) {
  const host = useHost();
  const action = useAction();
  const takeBack = () =>
    action.run(async () => {
      announce(report(await undo(host, op), "Undone."));
      await host.client.refresh();
    });
  return (
    <>
      <ActionButton onAct={takeBack}>Undo</ActionButton>
      <Problem failure={action.failure} />
    </>
  );
}
