import { remoteLines, summarizeBackup } from "../backup";
import { useStatus } from "../hooks";
import { useHost } from "../host";
import { Message } from "./parts";

/**
 * Says whether the writing is committed and backed up. `isBrief` keeps that to one line, and
 * `review` is the address at which to decide on what waits.
 */
export function Backup({ isBrief, review }: { isBrief?: boolean; review?: string }) {
  const connection = useHost().client.connection.value;
  const status = useStatus();
  const { level, text, detail, waiting } = summarizeBackup(connection, status);
  const told = (review && waiting) || detail;
  const lines = [told ?? [], status ? remoteLines(status) : []].flat();
  return (
    <div
      class={`lp-backup lp-is-${level}`}
      role="status"
      title={lines.join("\n").replaceAll("`", "")}
    >
      <span class="lp-dot" /> {review && waiting ? <a href={review}>{text}</a> : text}
      {!isBrief &&
        lines.map((line) => (
          <div class="lp-muted">
            <Message text={line} />
          </div>
        ))}
    </div>
  );
}
