import type { ComponentChildren } from "preact";

import type { Result } from "../shared/api";
import { useHost } from "../shared/host";
import { formatKey } from "../shared/text";
import { write } from "../shared/writes";
import { PageLink } from "./parts";
import { Queue } from "./Queue";
import { address } from "./route";

type Item = Result<"checkin">["items"][number];

const LINE_CLASSES: Record<string, string> = { "+": "added", "-": "removed", "@": "fold" };

/** Shows the check-in's items, each with what approving and rejecting it will do. */
export function ReviewItems({ items, children }: { items: Item[]; children: ComponentChildren }) {
  const host = useHost();
  const questions = items.map((item) => ({
    id: item.item,
    body: <ItemBody item={item} />,
    choices: [
      {
        label: "Approve",
        shortcut: "a",
        effect: item.accept,
        outcome: `Approved: ${item.accept}`,
        act: () => write(host, "review", { item: item.item, verdict: "accept" }),
      },
      {
        label: "Reject",
        shortcut: "r",
        effect: item.reject,
        outcome: `Rejected: ${item.reject}`,
        act: () => write(host, "review", { item: item.item, verdict: "reject" }),
      },
    ],
  }));
  return <Queue questions={questions}>{children}</Queue>;
}

function ItemBody({ item: { kind, title, detail, entities, path, line, diff } }: { item: Item }) {
  return (
    <>
      <h3 dir="auto">
        <span class={`kind ${kind}`}>{formatKey(kind)}</span> {title}
      </h3>
      {detail && <p dir="auto">{detail}</p>}
      {diff && (
        <pre class="lines" tabIndex={0}>
          {diff.split("\n").map((text) => (
            <div class={LINE_CLASSES[text.charAt(0)]}>{text}</div>
          ))}
        </pre>
      )}
      <p class="links">
        {kind === "conflict" && <a href={address({ page: "conflicts" })}>Compare side by side</a>}
        {entities.map((entity) => (
          <PageLink to={entity} />
        ))}
        {path && !entities.length && <PageLink to={{ path, line }}>{path}</PageLink>}
      </p>
    </>
  );
}
