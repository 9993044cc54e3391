/** Buttons that write, and the message at the bottom that says what they did and offers Undo. */
import { useEffect } from "preact/hooks";

import { useAction, useStatus } from "../hooks";
import { useHost } from "../host";
import { counted } from "../text";
import { type Receipt, toast, undo } from "../writes";
import { ActionButton, Problem } from "./parts";

export interface Choice {
  label: string;
  /** What the button shows in place of its label. */
  sign?: string;
  /** What to say once it is done. */
  outcome?: string;
  /** The key that picks it in the web view. */
  shortcut?: string;
  isFinal?: boolean;
  disabled?: boolean;
  /** Gives null if the person thought better of it. */
  act(): Promise<Receipt | null>;
}

/** Says `outcome` if the receipt shows a change, and what it adds. With none, there is no Undo. */
export function announce(outcome: string, receipt?: Receipt): void {
  const { op, reason, paths = [], is_final } = receipt ?? {};
  const extent = op && paths.length > 1 && `That changed ${counted(paths.length, "file")}.`;
  const text = [(op || !receipt) && outcome, extent, reason].filter(Boolean).join(" ");
  toast.value = { text: text || "Nothing changed.", op: is_final ? null : op };
}

export function dismissToast(): void {
  toast.value = null;
}

/** Buttons of which one may be pressed. They rest until the daemon's next answer is on show. */
export function WriteButtons({ choices }: { choices: Choice[] }) {
  const { client } = useHost();
  const action = useAction();
  const choose = async ({ act, label, outcome = `You chose “${label}”.` }: Choice) => {
    const receipt = await act().finally(() => client.refresh());
    if (receipt) announce(outcome, receipt);
  };
  return (
    <>
      {choices.map((each) => (
        <ActionButton
          aria-label={each.sign && each.label}
          title={each.sign && each.label}
          data-key={each.shortcut}
          disabled={each.disabled}
          onAct={() => action.run(() => choose(each))}
        >
          {each.sign ?? each.label}
          {each.isFinal && <span class="lp-final"> (cannot be undone)</span>}
        </ActionButton>
      ))}
      <Problem failure={action.failure} />
    </>
  );
}

export function UndoButton({ op }: { op: string }) {
  const host = useHost();
  const choice = { label: "Undo", outcome: "Undone.", act: () => undo(host, op) };
  return <WriteButtons choices={[choice]} />;
}

export function Toast() {
  const { text, op } = toast.value ?? {};
  const connection = useHost().client.connection.value;
  // A write can be undone after a restart of the daemon, but only in its own vault.
  useEffect(() => void (op || dismissToast()), [connection]);
  useEffect(dismissToast, [useStatus()?.vault]);
  return (
    <div role="status" class="lp-toast" hidden={!text || (!!op && connection.state !== "up")}>
      <span>{text}</span>
      {op && <UndoButton key={op} op={op} />}
      <button aria-label="Dismiss" onClick={dismissToast}>
        ✕
      </button>
    </div>
  );
}
