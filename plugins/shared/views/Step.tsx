import type { PanelRow } from "../api";
import { displayName, formatKey } from "../text";
import { Badges, Link, Quote } from "./parts";

const MAX_INDENT = 4;

/** One step of a chain: the link's role, the entity that it leads to, and the words behind it. */
export function Step({ row }: { row: PanelRow }) {
  const { key, written, depth, sentence, reasons, origin } = row;
  const reason = reasons.find(
    ({ path, line }) => path !== sentence?.path || line !== sentence.line,
  );
  return (
    <li class="lp-step" style={{ "--depth": Math.min(depth - 1, MAX_INDENT) }}>
      {key && written && (
        <Link to={{ path: written.path, line: written.line }} class={`lp-role lp-${key}`}>
          {formatKey(key)}
          {depth > MAX_INDENT + 1 && ` · step ${depth}`}
          {origin === "prose" && " · read from a sentence"}
          {written.rank === "stream" && " · by an assistant"}
        </Link>
      )}
      <Link to={row.path || !written ? row : { ...row, ...written }} class="lp-label">
        {displayName(row)}
      </Link>
      {row.repeated ? <span class="lp-muted"> again</span> : <Badges entity={row} />}
      {sentence && <Quote of={sentence} />}
      {reason && !row.repeated && <Quote of={reason} class="lp-quote lp-reason" />}
    </li>
  );
}
