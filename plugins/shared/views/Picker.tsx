import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";

interface Props<Choice> {
  label: string;
  text: string;
  onText(text: string): void;
  choices: Choice[];
  /** The choices still belong to an earlier text, so Enter waits for the new ones. */
  isStale: boolean;
  /** No choice is selected until an arrow key is pressed, so Enter alone picks nothing. */
  startsUnselected?: boolean;
  /** The selected row and its setter, for a caller that keeps them. */
  selection?: [number | undefined, (index: number | undefined) => void];
  show(choice: Choice): ComponentChildren;
  onPick(choice: Choice, event: MouseEvent | KeyboardEvent): void;
  /** Asks for more choices, if there are more. */
  onMore?: (() => void) | false;
  /** Shown between the box and the list. */
  children?: ComponentChildren;
}

/** A text box above a list of choices, which the arrow keys and Enter pick from. */
export function Picker<Choice>(props: Props<Choice>) {
  const { label, text, choices, isStale, onPick, onMore } = props;
  const own = useState<number>();
  const [movedTo, moveTo] = props.selection ?? own;
  const input = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLUListElement>(null);
  const pendingEnter = useRef<KeyboardEvent | null>(null);
  const id = useId();
  const index = Math.min(movedTo ?? (props.startsUnselected ? -1 : 0), choices.length - 1);

  function pickIfEntered() {
    const [event, choice] = [pendingEnter.current, choices[index]];
    if (!event || isStale) return;
    pendingEnter.current = null;
    if (choice) onPick(choice, event);
  }
  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (step) {
      if (index + step === choices.length && onMore) onMore();
      list.current?.children[index + step]?.scrollIntoView({ block: "nearest" });
      moveTo(Math.max(0, index + step));
    } else if (!event.repeat) {
      pendingEnter.current = event;
      pickIfEntered();
    }
  }
  useLayoutEffect(() => input.current?.focus({ preventScroll: true }), []);
  useLayoutEffect(pickIfEntered, [isStale]);

  return (
    <div class="lp-picker">
      <input
        ref={input}
        type="text"
        role="combobox"
        aria-label={label}
        aria-controls={id}
        aria-expanded={choices.length > 0}
        aria-activedescendant={index >= 0 ? `${id}-${index}` : undefined}
        placeholder={label}
        value={text}
        onInput={(event) => (moveTo(undefined), props.onText(event.currentTarget.value))}
        onKeyDown={onKeyDown}
      />
      {props.children}
      <ul ref={list} id={id} role="listbox" aria-label={label} hidden={!choices.length}>
        {choices.map((choice, at) => (
          <li
            id={`${id}-${at}`}
            role="option"
            aria-selected={at === index}
            // The second click of a double click may land on another list, and must pick nothing.
            onClick={(event) => event.detail > 1 || (moveTo(at), onPick(choice, event))}
          >
            {props.show(choice)}
          </li>
        ))}
      </ul>
      {onMore && <button onClick={onMore}>Show more</button>}
    </div>
  );
}
