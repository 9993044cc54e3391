import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

import { ActionButton } from "./parts";
import { announce } from "./Toast";

type Props = { title: string; onClose(): void; children: ComponentChildren };

const WITHDRAWN = "That question has changed or gone, so nothing was done.";

/** A modal dialog. Esc and a click outside it both close it. */
export function Dialog({ title, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close(); // Closing gives the focus back to where it was.
  }, []);
  return (
    <dialog
      ref={dialog}
      class="lp-dialog"
      aria-label={title}
      // The `close` event comes later, when it could close a dialog that has been opened since.
      onCancel={onClose}
      onClick={(event) => event.target === dialog.current && event.detail === 1 && onClose()}
    >
      <div>
        <h2>{title}</h2>
        {children}
      </div>
    </dialog>
  );
}

/** Gives a dialog to show, and a function that asks in it. Enter alone agrees to nothing. */
export function useConfirm() {
  const [dialog, setDialog] = useState<ComponentChildren>();
  const confirm = (title: string, body: ComponentChildren, label: string) =>
    new Promise<boolean>((reply) =>
      setDialog(
        <Dialog title={title} onClose={() => reply(false)}>
          {body}
          <div class="lp-choices">
            <button onClick={() => reply(false)}>Cancel</button>
            <ActionButton class="primary" onAct={() => reply(true)}>
              {label}
            </ActionButton>
          </div>
        </Dialog>,
      ),
    ).finally(() => setDialog(null));
  // The question may leave the page, or give way to another, while the person thinks.
  const isAsking = useRef(false);
  isAsking.current = Boolean(dialog);
  useEffect(() => () => void (isAsking.current && announce(WITHDRAWN)), []);
  return [dialog, confirm] as const;
}
