import {
  type App,
  type Editor,
  type EditorPosition,
  EditorSuggest,
  type EditorSuggestContext,
  type EditorSuggestTriggerInfo,
} from "obsidian";

import type { Result } from "../shared/api";
import type { Client } from "../shared/client";

type Completion = Result<"complete">["items"][number];

const TYPED_KEY_OR_ROLE = /(?:(?:^|\s)>>|(?<arrow>(?:→|-->|->)\s*\())(?<typed>[\p{L}\p{N}_-]*)$/u;
const TYPED_PROPERTY = /^(?<typed>\p{L}[\p{L}_-]+)$/u;

/** Completes keys after `>>` or in the front matter, and roles after `->(`. */
export class KeySuggest extends EditorSuggest<Completion> {
  private kind: "key" | "role" = "key";

  constructor(
    app: App,
    private readonly client: Client,
  ) {
    super(app);
  }

  onTrigger(cursor: EditorPosition, editor: Editor): EditorSuggestTriggerInfo | null {
    const before = editor.getLine(cursor.line).slice(0, cursor.ch);
    const pattern = isInHeader(editor, cursor.line) ? TYPED_PROPERTY : TYPED_KEY_OR_ROLE;
    const { typed, arrow } = pattern.exec(before)?.groups ?? {};
    if (typed === undefined) return null;
    this.kind = arrow ? "role" : "key";
    return { start: { ...cursor, ch: cursor.ch - typed.length }, end: cursor, query: typed };
  }

  async getSuggestions({ query }: EditorSuggestContext): Promise<Completion[]> {
    const answer = this.client.call("complete", { kind: this.kind, typed: query });
    // If the daemon is down, the status bar says so.
    return (await answer.catch(() => null))?.items ?? [];
  }

  renderSuggestion({ text, meaning }: Completion, element: HTMLElement): void {
    element.createDiv({ text });
    if (meaning) element.createEl("small", { text: meaning });
  }

  selectSuggestion({ text }: Completion): void {
    if (!this.context) return;
    const { editor, start, end } = this.context;
    const [closer, after] = [this.kind === "role" ? ")" : ":", editor.getLine(end.line)[end.ch]];
    const written = `${text}${closer} `;
    editor.replaceRange(written, start, { ...end, ch: end.ch + Number(after === closer) });
    editor.setCursor({ ...start, ch: start.ch + written.length });
  }
}

function isInHeader(editor: Editor, line: number): boolean {
  if (editor.getLine(0) !== "---") return false;
  for (let above = 1; above <= line; above++) if (editor.getLine(above) === "---") return false;
  return true;
}
