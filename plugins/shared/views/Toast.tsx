/** A message at the bottom of the view that says what a button did, and offers to undo it. */
import { useAction, useObserved } from "../hooks";
import { useHost } from "../host";
import { Observable } from "../observable";
import { type Receipt, report, undo, undoable } from "../writes";
import { ActionButton, Problem } from "./parts";

const latest = new Observable<{ text: string; op?: string | null } | null>(null);

/** Without a receipt, the change was not laplasd's to make, or to undo. */
export function announce(outcome: string, receipt?: Receipt): void {
  latest.set({ text: receipt ? report(receipt, outcome) : outcome, op: undoable(receipt) });
}

export function dismissToast(): void {
  latest.set(null);
}

export function Toast() {
  const { text, op } = useObserved(latest) ?? {};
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

/** Each write gets one of its own, so that a failure goes away with the next message. */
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
