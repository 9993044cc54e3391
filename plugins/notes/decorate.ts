/** Gives the parts of a sanitised note their look: callouts, tasks, block ids and footnotes. */
import { all, cut, element } from "./dom";
import type { Flavor } from "./library";

const CALLOUT = /^\[!([^\]\s|]+)[^\]]*\]([+-]?)[ \t]*/;
const CHECKBOX = /^\[(.)\](?: |$)/;
const TASK_MARKER = /^(TODO|DOING|NOW|LATER|WAITING|WAIT|IN-PROGRESS|DONE|CANCELL?ED)(?: |$)/;
const BLOCK_ID = /(?:^|\s)\^([A-Za-z\d-]+)\s*$/;

export function decorate(note: DocumentFragment, flavor: Flavor): void {
  all(note, "blockquote").forEach(makeCallout);
  all(note, "li").forEach(makeCheckbox);
  if (flavor === "obsidian") all(note, "p, li").forEach(takeBlockId);
  else all(note, ".block > :first-child:not(pre)").forEach(makeTask);
  for (const block of all(note, "p, li, h1, h2, h3, h4, h5, h6, td")) block.dir = "auto";
  // These scroll sideways, which a keyboard can do only to something that takes the focus.
  for (const wide of all(note, "pre, table, math[display=block]")) wide.tabIndex = 0;
}

function makeCallout(quote: HTMLElement): void {
  const opening = quote.firstElementChild;
  const [, written, fold] = cut(opening?.firstChild, CALLOUT) ?? [];
  const kind = (written ?? quote.dataset.callout)?.toLowerCase();
  if (!kind) return;
  const title = document.createDocumentFragment();
  if (written && opening) {
    while (opening.firstChild && opening.firstChild.nodeName !== "BR")
      title.append(opening.firstChild);
    opening.firstChild?.remove();
    if (!opening.hasChildNodes()) opening.remove();
  }
  if (!title.textContent.trim()) title.append(kind.charAt(0).toUpperCase() + kind.slice(1));
  // A summary is a button, and screen readers cannot reach a link inside a button.
  const folds = fold && !title.querySelector("a");
  const callout = folds ? element("details", { open: fold === "+" }) : element("div");
  Object.assign(callout.dataset, quote.dataset, { callout: kind });
  callout.className = "callout";
  callout.append(
    element(folds ? "summary" : "div", { className: "callout-title" }, title),
    ...quote.childNodes,
  );
  quote.replaceWith(callout);
}

function makeCheckbox(item: HTMLElement): void {
  const holder =
    item.querySelector(":scope > p:first-child, :scope > .block > p:first-child") ?? item;
  const state = cut(holder.firstChild, CHECKBOX)?.[1];
  if (!state) return;
  item.classList.add("task");
  const marker = { "/": "in progress", "-": "cancelled" }[state] ?? state;
  addBox(holder, !" /".includes(state), !" xX".includes(state) && marker);
}

function makeTask(opening: HTMLElement): void {
  const marker = cut(opening.firstChild, TASK_MARKER)?.[1];
  if (!marker) return;
  const isClosed = opening.classList.toggle("closed", /DONE|CANCEL/.test(marker));
  addBox(opening, isClosed, marker !== "DONE" && marker);
}

/** `marker` names a state that a box alone cannot show. */
function addBox(task: Element, defaultChecked: boolean, marker: string | false): void {
  if (marker) task.prepend(element("span", { className: "marker" }, marker), " ");
  const ariaLabel = task.textContent.trim().split("\n")[0] || "Task";
  task.prepend(element("input", { type: "checkbox", defaultChecked, disabled: true, ariaLabel }));
}

/** Hides a `^id`, and records it on the block that it names. */
function takeBlockId(block: HTMLElement): void {
  const nested = block.querySelector(":scope > ul, :scope > ol");
  const id = cut(nested ? nested.previousSibling : block.lastChild, BLOCK_ID)?.[1];
  if (!id) return;
  // An id on a line of its own names the list, quote or table before it.
  const isAlone = !block.textContent.trim() && !block.children.length;
  const named = isAlone ? block.previousElementSibling : block;
  if (named instanceof HTMLElement) named.dataset.block = id.toLowerCase();
  if (isAlone) block.remove();
}
