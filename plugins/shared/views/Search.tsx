/** One box for searching and for asking. A question's answer shows above the hits. */
import { useState } from "preact/hooks";

import type { Hit, Params } from "../api";
import { useKept, useQuery } from "../hooks";
import { type Target, useHost } from "../host";
import { displayName, splitAt } from "../text";
import { Answer, isQuestion } from "./Answer";
import { Badges, Notices, Problem, Prose } from "./parts";
import { Picker } from "./Picker";

const PAGE_SIZE = 30;

interface SearchState {
  query: string;
  /** How many pages of hits are on show. */
  pages: number;
}

interface Props {
  state: SearchState;
  onChange(state: SearchState): void;
  scope?: Pick<Params<"find">, "at" | "deleted" | "mode">;
}

export function Search({ state: { query, pages }, onChange, scope }: Props) {
  const { open } = useHost();
  const wanted = pages * PAGE_SIZE;
  const params = query.trim() ? { query, k: wanted + 1, ...scope } : null;
  const { answer, failure, isLoading } = useQuery("find", params);
  const selection = useKept<number | undefined>("hit", undefined);
  const hits = answer?.cards ?? [];
  return (
    <Picker
      label="Search, or ask a question"
      text={query}
      onText={(text) => onChange({ query: text, pages: 1 })}
      choices={hits.slice(0, wanted)}
      isStale={isLoading}
      startsUnselected={isQuestion(query)}
      selection={selection}
      show={hitRow}
      onPick={(hit, event) => open(targetOf(hit), event)}
      onMore={hits.length > wanted && (() => onChange({ query, pages: pages + 1 }))}
    >
      {!scope?.deleted && <Answer query={query} at={scope?.at ?? undefined} />}
      <Problem failure={failure} />
      {answer?.ready === false && <p class="lp-muted">The vault is still being read.</p>}
      <Notices of={answer?.notices} />
      {answer && !hits.length && (
        <p class="lp-muted">No {scope?.deleted ? "deleted text" : "note"} has these words.</p>
      )}
    </Picker>
  );
}

/** A search that keeps its own state, for a host that has no address bar to keep it in. */
export function StandaloneSearch() {
  const [state, setState] = useState({ query: "", pages: 1 });
  return <Search state={state} onChange={setState} />;
}

/** A hit among deleted text also has the commit that last held it, and its paragraph's lines. */
function targetOf(hit: Hit & { at?: string; lines?: number[] }): Target {
  const { found_in: path, line, page, at, lines } = hit;
  const found = splitAt(hit.snippet, hit.highlights).filter((_, index) => index % 2);
  const id = hit.path === path ? hit.id : path;
  return { id, path, line, page, at, lines, words: found.join(" ") };
}

function hitRow(hit: Hit) {
  const name = displayName(hit);
  const within = hit.part ?? (![name, hit.label].includes(hit.heading ?? name) && hit.heading);
  return (
    <>
      <span class="lp-label" dir="auto">
        {name}
      </span>
      {within && (
        <span class="lp-muted">
          {" "}
          › <Prose text={within} />
        </span>
      )}
      <Badges entity={"lines" in hit ? { flags: ["deleted text"] } : hit} />
      {hit.matched === "meaning" && <span class="lp-badge lp-inferred">by meaning</span>}
      <div dir="auto">
        <Prose text={hit.snippet} highlights={hit.highlights} />
      </div>
      <div class="lp-muted">{hit.found_in}</div>
    </>
  );
}
