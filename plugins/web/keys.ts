/** Keyboard shortcuts. */
import { useLayoutEffect } from "preact/hooks";

export type Keys = Record<string, ((event: KeyboardEvent) => unknown) | undefined>;

const TYPING = "textarea, select, input:not([type=range], [type=checkbox]), dialog";

/** Makes a handler that runs the action for a key, unless the key came with a modifier. */
export function onKeys(keys: Keys): (event: KeyboardEvent) => void {
  return (event) => {
    const isAltGraph = event.getModifierState("AltGraph"); // Many layouts need it for brackets.
    const isModified = event.metaKey || (!isAltGraph && (event.ctrlKey || event.altKey));
    const action = keys[event.key === "=" ? "+" : event.key]; // The same key, without Shift.
    // Esc closes whatever is open, so several handlers may answer it.
    if (!action || isModified || (event.defaultPrevented && event.key !== "Escape")) return;
    event.preventDefault();
    action(event);
  };
}

/** Makes keys work anywhere on the page, except in a text box or a dialog. Esc leaves a text box. */
export function useKeys(keys: Keys): void {
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => {
      const target = event.target as HTMLElement;
      if (!target.closest(TYPING)) onKeys(keys)(event);
      else if (event.key === "Escape" && !target.closest("dialog")) target.blur();
    };
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  });
}
