import type { Params } from "../api";
import { useAction } from "../hooks";
import { useHost } from "../host";
import { write } from "../writes";
import { ActionButton, Problem } from "./parts";
import { announce } from "./Toast";

interface Props {
  params: Params<"restore">;
  label: string;
  /** What to say once it is done. */
  outcome: string;
  disabled?: boolean;
  onRestored?(): void;
}

/** Brings back a version, some lines or a deleted note, and then offers the way back. */
export function RestoreButton({ params, label, outcome, disabled, onRestored }: Props) {
  const host = useHost();
  const action = useAction();
  const act = () =>
    action.run(async () => {
      announce(outcome, await write(host, "restore", params));
      onRestored?.();
      await host.client.refresh();
    });
  return (
    <>
      <ActionButton disabled={disabled || action.isBusy} onAct={act}>
        {label}
      </ActionButton>
      <Problem failure={action.failure} />
    </>
  );
}
