import assert from "node:assert/strict";
import { test } from "node:test";

import { unescapeKey } from "../reader/entities";
import type { Span } from "../shared/api";
import { displayName, plainPieces } from "../shared/text";

/** Writes highlights as «…» and code in backticks. */
function plain(markdown: string, ...highlights: Span[]): string {
  return plainPieces(markdown, highlights)
    .map(({ text, isCode, isMarked }) => (isMarked ? `«${text}»` : isCode ? `\`${text}\`` : text))
    .join("");
}

test("a quote loses its Markdown", () => {
  assert.equal(plain("> [!note] See [[A|the a]], **[b](b.md)** ^id"), "See the a, b");
  assert.equal(plain("- ## Use `[[x]]` - or not"), "Use `[[x]]` - or not");
  assert.equal(plain("- [Harbor][] or [ECR][1]\n- a[i][j]"), "Harbor or ECR\n• a[i][j]");
  assert.equal(plain("id:: 60ab-1\n- Row\n  :LOGBOOK:\n  CLOCK: 1\n  :END:").trim(), "• Row");
  assert.equal(plain("[[Ada]] >>team: web\nrating:: 7"), "Ada · team: web\nrating: 7");
  assert.equal(plain("- [ ] Sweep\n- [x] Mop"), "Sweep\n• Mop");
  assert.equal(plain("cut in a [[lin"), "cut in a lin");
});

test("highlights count code points, and survive the markup around them", () => {
  assert.equal(plain("😀 [[Load test]] ran", [4, 8]), "😀 «Load» test ran");
  assert.equal(plain("[a](long-url) b", [4, 8], [14, 15]), "a «b»");
});

test("a numbered record goes by its heading, and another note by its name", () => {
  const isRecord = (label: string) => displayName({ label, title: "Heading" }) === "Heading";
  assert.ok(["0004-use-postgres", "ADR-7", "adr 012 Queues"].every(isRecord));
  assert.ok(!["Callouts", "2026-03-06", "Week 12", "week-12", "2026-W12", "1984"].some(isRecord));
  assert.equal(
    displayName({ label: "Go by rail", title: "Context", type: "decision" }),
    "Go by rail",
  );
});

test("a pack's keys get their letters back", () => {
  assert.equal(unescapeKey("U00E9_tU00E9_-U1F600_"), "été-😀");
});
