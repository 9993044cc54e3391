import type { Params } from "../api";
import { useHost } from "../host";
import { OUTDATED, write } from "../writes";
import { type Choice, WriteButtons } from "./Toast";

type Props = Omit<Choice, "act"> & { params: Params<"restore">; onRestored?(): void };

/** Brings back a version, some lines or a deleted note, and then offers the way back. */
export function RestoreButton({ params, onRestored, ...choice }: Props) {
  const host = useHost();
  async function act() {
    const receipt = await write(host, "restore", { ...params, may_copy: true });
    if (receipt !== OUTDATED) onRestored?.();
    return receipt;
  }
  return <WriteButtons choices={[{ ...choice, act }]} />;
}
