/** What a pack holds: a list of its entities, beside the chosen one's reasons and note. */
import { signal } from "@preact/signals";
import { useMemo, useState } from "preact/hooks";

import { matching } from "../notes/names";
import { NoteView } from "../notes/NoteView";
import { kindOf, nameOf } from "../shared/files";
import { counted, formatValue } from "../shared/text";
import { Badges, Section } from "../shared/views/parts";
import { Picker } from "../shared/views/Picker";
import { chainOf, type Entity, type Step, unescapeKey, unescapeText } from "./entities";
import type { PackLibrary } from "./library";

const PAGE_SIZE = 200;
const MAX_INDENT = 8;

/** The place on show is in the address, so that the browser's Back button works. */
export const fragment = signal("");
addEventListener("hashchange", () => (fragment.value = location.hash));

export function Contents({ entities, library }: { entities: Entity[]; library: PackLibrary }) {
  const [text, setText] = useState("");
  const [listed, setListed] = useState(PAGE_SIZE);
  const place = new URLSearchParams(fragment.value.slice(1));
  const id = place.get("id");
  const fitting = matching(entities, text).flatMap((index) => entities[index] ?? []);
  const entity =
    id === null ? entities[0] : entities.find(({ path, label }) => id === path || id === label);
  const path = entity?.path ?? id ?? "";
  const note = useMemo(
    () =>
      library.has(path) && ["note", "canvas"].includes(kindOf(path)) ? library.open(path) : null,
    [library, path],
  );
  const addressOf = ({ path, label }: Entity) => library.address({ id: path ?? label, line: null });
  const step = ({ words, to, depth = 0 }: Step & { depth?: number }) => (
    <li class="lp-step" style={{ "--depth": Math.min(depth, MAX_INDENT) }}>
      <span class="lp-role">{words}</span>
      <a href={addressOf(to)}>{to.label}</a>
    </li>
  );
  const title = entity?.label ?? nameOf(path);
  return (
    <div class="contents">
      <Picker
        label={`Find among ${counted(entities.length, "entity", "entities")}`}
        text={text}
        onText={setText}
        choices={fitting.slice(0, listed)}
        isStale={false}
        onPick={(picked) => location.assign(addressOf(picked))}
        onMore={fitting.length > listed && (() => setListed(listed + PAGE_SIZE))}
        show={({ label, type }) => (
          <>
            {label}
            <Badges entity={{ type }} />
          </>
        )}
      />
      <article key={title}>
        <h2 dir="auto">{title}</h2>
        {!entity && !note && <p class="lp-muted">This pack has nothing to show under that name.</p>}
        {entity?.reasons.length === 0 && <p class="lp-muted">No reason is recorded.</p>}
        <Section title="Why" rows={entity ? chainOf(entity).map(step) : []} />
        <Section title="Against it" class="lp-warning" rows={entity?.against.map(step) ?? []} />
        {note && (
          <NoteView
            note={note}
            library={library}
            title={title}
            line={Number(place.get("line")) || undefined}
            onHighlight={(_, block) => block.scrollIntoView({ block: "center" })}
          />
        )}
        <Section title="Fields" rows={entity?.fields.map(fieldRow) ?? []} />
      </article>
    </div>
  );
}

function fieldRow([key, value]: [string, unknown]) {
  return (
    <li class="lp-field">
      <span class="lp-muted">{unescapeKey(key)}</span>
      <span dir="auto">{formatValue(unescapeText(formatValue(value)))}</span>
    </li>
  );
}
