/** Cards that ask for a verdict, and the keys that answer them. A key acts only on what is in view. */
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { Choices, type Question } from "../shared/views/Questions";
import { useKeys } from "./keys";

export function Queue({ children }: { children: ComponentChildren }) {
  const list = useRef<HTMLOListElement>(null);
  const place = useRef(0);
  const cards = () => [...(list.current?.children ?? [])];
  const marked = useRef<Element | undefined>(undefined);

  /** Marks the card that keys act on: the wanted one, or else the first that is in view. */
  function mark(wanted = marked.current) {
    if (document.querySelector("dialog[open]")) return; // which covers every card
    const all = cards();
    const card = [wanted, ...all].find((each) => each && isInView(each));
    for (const each of all) each.ariaCurrent = `${each === card}`;
    if (card) place.current = all.indexOf(card);
    return (marked.current = card);
  }
  useLayoutEffect(() => {
    const again = () => void mark();
    // When the marked card leaves, the one that takes its place is next.
    const changes = new MutationObserver(() =>
      marked.current?.isConnected === false ? move(0) : again(),
    );
    changes.observe(document.body, { childList: true, subtree: true });
    addEventListener("scroll", again);
    again();
    return () => (changes.disconnect(), removeEventListener("scroll", again));
  }, []);

  function move(step: number) {
    const next = cards().find((each) => each.getBoundingClientRect().bottom > 0);
    const card = marked.current ? cards()[place.current + step] : next;
    for (const part of [card, card?.lastElementChild]) part?.scrollIntoView({ block: "nearest" });
    mark(card);
  }
  function answer({ key, repeat }: KeyboardEvent) {
    const card = marked.current;
    if (repeat) return; // A key that is held down must not answer the whole queue.
    if (card && card === mark()) card.querySelector<HTMLElement>(`[data-key=${key}]`)?.click();
    else move(0);
  }
  function undo({ repeat }: KeyboardEvent) {
    const button = document.querySelector<HTMLElement>(".recent li:first-child button");
    if (button && !repeat && isShown(button)) button.click();
    else button?.scrollIntoView({ block: "center" });
  }
  useKeys({
    ...Object.fromEntries([..."armtb"].map((key) => [key, answer])),
    j: () => move(1),
    k: () => move(-1),
    o: () => mark()?.querySelector("a")?.click(),
    u: undo,
  });
  const follow = ({ target }: Event) => mark((target as Element).closest(".card") ?? undefined);
  return (
    <ol ref={list} onClick={follow} onFocusIn={follow}>
      {children}
    </ol>
  );
}

/** Whether the middle of an element is on the screen, with nothing on top of it. */
function isShown(element: Element | null): boolean {
  if (!element) return false;
  const { x, y, width, height } = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}

/** A card is in view when its heading and its buttons are. A very tall one cannot show both. */
function isInView(card: Element): boolean {
  const isTall = card.clientHeight > 0.7 * innerHeight;
  return isShown(card.lastElementChild) && (isTall || isShown(card.firstElementChild));
}

export function Card(props: Omit<Question, "id"> & { title: ComponentChildren }) {
  return (
    <li class="card">
      <h3 dir="auto">{props.title}</h3>
      {props.body}
      <Choices {...props} />
    </li>
  );
}
