import { summarizeBackup } from "../backup";
import { useObserved, useStatus } from "../hooks";
import { useHost } from "../host";
import { Message } from "./parts";

/** Says whether the writing is committed and backed up. `isBrief` keeps that to one line. */
export function Backup({ isBrief }: { isBrief?: boolean }) {
  const connection = useObserved(useHost().client.connection);
  const { level, text, detail } = summarizeBackup(connection, useStatus());
  return (
    <div class={`lp-backup lp-is-${level}`} role="status" title={detail}>
      <span class="lp-dot" /> {text}
      {!isBrief && detail && (
        <div class="lp-muted">
          <Message text={detail} />
        </div>
      )}
    </div>
  );
}
