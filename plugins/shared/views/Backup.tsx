import { remoteLines, summarizeBackup } from "../backup";
import { useQuery, useStatus } from "../hooks";
import { useHost } from "../host";
import { Message, Notices } from "./parts";
import { QuestionSection, verdictsOn } from "./Questions";

/**
 * Says whether the writing is committed and backed up. `isBrief` keeps that to one line, and
 * `review` is the address at which to decide on what waits.
 */
export function Backup({ isBrief, review }: { isBrief?: boolean; review?: string }) {
  const connection = useHost().client.connection.value;
  const status = useStatus();
  const { level, text, detail, isWaiting } = summarizeBackup(connection, status);
  const lines = [detail ?? [], status ? remoteLines(status) : []].flat();
  return (
    <div
      class={`lp-backup lp-is-${level}`}
      role="status"
      title={lines.join("\n").replaceAll("`", "")}
    >
      <span class="lp-dot" /> {review && isWaiting ? <a href={review}>{text}</a> : text}
      {!isBrief && <Notices of={lines} />}
    </div>
  );
}

/** Asks about what is kept out of the backup, such as a secret or a mass deletion. */
export function Held() {
  const [host, version] = [useHost(), useStatus()?.git.held];
  const { answer } = useQuery("checkin", version?.length ? { kinds: ["held"] } : null, { version });
  const questions = (answer?.items ?? []).map((item) => {
    const body = [<b>{item.title}</b>, " ", <Message text={item.detail ?? ""} />];
    if (!item.path) body.push(<pre tabIndex={0}>{item.paths.join("\n")}</pre>);
    return { ...item, id: `${item.seen}`, body, choices: verdictsOn(item, host) };
  });
  return <QuestionSection title="For you to decide" class="lp-held" questions={questions} />;
}
