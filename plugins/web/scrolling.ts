/**
 * Scrolls a page to where it belongs: back to where it was, or to the line that was asked for.
 *
 * The browser cannot do that by itself, since a page gets its content after it is opened. So the
 * scroll is repeated each time that the page grows, until the person scrolls or acts.
 */

let entry = "";
/** A saved position, or an element to show. It is null once the person has taken over. */
let goal: number | Element | null = null;
let lastApplied = 0;

export function manageScrolling(): void {
  history.scrollRestoration = "manual";
  addEventListener("hashchange", enter);
  addEventListener("scroll", save, { passive: true });
  // A link may be followed before the last scroll event has come.
  addEventListener("click", save, { capture: true });
  for (const name of ["wheel", "pointerdown", "keydown"])
    addEventListener(name, () => aimAt(null), { passive: true });
  new ResizeObserver(apply).observe(document.body);
  enter();
}

/** Scrolls to an element, unless Back has come to this page with a position of its own. */
export function keepInView(element: Element): void {
  if (typeof goal !== "number") aimAt(element);
}

function enter(): void {
  if (!history.state) history.replaceState(`scroll-${Math.random()}`, "");
  entry = history.state as string;
  const saved = sessionStorage.getItem(entry);
  if (saved === null) scrollTo(0, 0);
  aimAt(saved === null ? null : Number(saved));
}

function aimAt(wanted: typeof goal): void {
  goal = wanted;
  // Scroll anchoring would move the page as content arrives, and that would look like the person.
  document.body.style.overflowAnchor = goal === null ? "" : "none";
  apply();
}

function apply(): void {
  if (typeof goal === "number") scrollTo(0, goal);
  else goal?.scrollIntoView({ block: "center", inline: "center" });
  lastApplied = scrollY;
}

function save(): void {
  if (history.state !== entry) return;
  const isAtEnd = scrollY >= document.documentElement.scrollHeight - innerHeight - 1;
  if (goal !== null && (scrollY === lastApplied || isAtEnd)) return;
  aimAt(null);
  sessionStorage.setItem(entry, `${scrollY}`);
}
