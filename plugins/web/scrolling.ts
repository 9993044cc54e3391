/**
 * Scrolls a page and its panes back to where they were, or to the block that was asked for.
 *
 * Browsers and routers do that once, but a page gets its content after it is opened. So the scroll
 * is repeated each time that the page grows, until the person scrolls or acts.
 */
import { step } from "./route";

/** The saved places, or the highlighted block. It is null once the person has taken over. */
let goal: "saved" | "highlight" | null = null;
let lastApplied = 0;
let scrolled: Element[] = [];

export function manageScrolling(): void {
  history.scrollRestoration = "manual";
  addEventListener("scroll", save, { passive: true, capture: true });
  // A link may be followed before the last scroll event has come.
  addEventListener("click", save, { capture: true });
  // A link to the address that is already on show makes no step.
  addEventListener("click", ({ target }) => {
    if ((target as Element).closest("a")?.href === location.href) aimAt("highlight");
  });
  for (const name of ["wheel", "pointerdown", "keydown"])
    addEventListener(name, () => aimAt(null), { passive: true });
  new ResizeObserver(keepInView).observe(document.body);
  // What a pane holds can grow while the page does not.
  new MutationObserver(keepInView).observe(document.body, { childList: true, subtree: true });
  step.subscribe((name) => {
    scrollTo(0, (lastApplied = 0));
    aimAt(name in sessionStorage ? "saved" : "highlight");
  });
}

/** Sets the position to return to, whatever happens to the page's height. */
export function aimAt(wanted: typeof goal): void {
  goal = wanted;
  // Scroll anchoring would move the page as content arrives, and that would look like the person.
  document.body.style.overflowAnchor = goal === null ? "" : "none";
  requestAnimationFrame(keepInView);
}

export function keepInView(): void {
  if (!goal) return;
  const places = goal === "saved" ? JSON.parse(sessionStorage.getItem(step.peek()) ?? "{}") : {};
  for (const selector in places) document.querySelector(selector)?.scrollTo(places[selector]);
  const block = goal === "highlight" ? document.querySelector(".rendered [aria-current]") : null;
  block?.scrollIntoView({ block: "center", inline: "center" });
  lastApplied = scrollY;
}

/** Names an element so that it is found again when its page is drawn anew. */
function selectorOf(pane: Element): string {
  const parent = pane.parentElement;
  if (!parent) return ":root";
  return `${selectorOf(parent)} > :nth-child(${[...parent.children].indexOf(pane) + 1})`;
}

function save({ target }: Event): void {
  const known = new Set([document.documentElement, ...scrolled, target as Element]);
  scrolled = [...known].filter((pane) => pane.scrollTop || pane.scrollLeft);
  const isAtEnd = scrollY >= document.documentElement.scrollHeight - innerHeight - 1;
  if (scrollY !== lastApplied && !isAtEnd) aimAt(null);
  if (goal === "saved") return; // The page may still be too short to reach them.
  const places = scrolled.map((it) => [selectorOf(it), { top: it.scrollTop, left: it.scrollLeft }]);
  sessionStorage.setItem(step.peek(), JSON.stringify(Object.fromEntries(places)));
}
