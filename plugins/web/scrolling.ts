/**
 * Scrolls a page to where it belongs: back to where it was, or to the block that was asked for.
 *
 * Browsers and routers do that once, but a page gets its content after it is opened. So the scroll
 * is repeated each time that the page grows, until the person scrolls or acts.
 */
import { step } from "./route";

/** A saved position, or the highlighted block. It is null once the person has taken over. */
let goal: number | "highlight" | null = null;
let lastApplied = 0;

export function manageScrolling(): void {
  history.scrollRestoration = "manual";
  addEventListener("scroll", save, { passive: true });
  // A link may be followed before the last scroll event has come.
  addEventListener("click", save, { capture: true });
  // A link to the address that is already on show makes no step.
  addEventListener("click", ({ target }) => {
    if ((target as Element).closest("a")?.href === location.href) aimAt("highlight");
  });
  for (const name of ["wheel", "pointerdown", "keydown"])
    addEventListener(name, () => aimAt(null), { passive: true });
  new ResizeObserver(keepInView).observe(document.body);
  step.subscribe((name) => {
    const saved = sessionStorage.getItem(name);
    scrollTo(0, (lastApplied = 0));
    aimAt(saved === null ? "highlight" : Number(saved));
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
  if (typeof goal === "number") scrollTo(0, goal);
  else if (goal)
    document
      .querySelector(".rendered [aria-current]")
      ?.scrollIntoView({ block: "center", inline: "center" });
  lastApplied = scrollY;
}

function save(): void {
  const isAtEnd = scrollY >= document.documentElement.scrollHeight - innerHeight - 1;
  const isCutShort = typeof goal === "number" && (scrollY === lastApplied || isAtEnd);
  if (scrollY !== lastApplied && !isAtEnd) aimAt(null);
  if (!isCutShort) sessionStorage.setItem(step.peek(), `${scrollY}`);
}
