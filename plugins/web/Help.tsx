import { Dialog } from "./parts";

const KEYS: Record<string, [keys: string, does: string][]> = {
  Anywhere: [
    ["1 … 8", "Go to a page"],
    ["/", "Search"],
    ["Esc", "Close a dialog or a search, or leave a text box"],
    ["[ ]", "One commit back or forward in time"],
    ["n", "Back to now"],
  ],
  "Why-chain and graph": [
    ["← ↑ ↓ →", "Move from box to box, or turn the graph"],
    ["+ - 0", "Zoom in, zoom out, show all"],
    ["f", "Find in the graph"],
    ["Enter o", "Open the chosen box, or node"],
  ],
  "Check-in, consolidation and predictions": [
    ["j k", "Next, previous"],
    ["a r", "Approve, reject"],
    ["u", "Undo the last verdict"],
    ["o", "Open the note"],
    ["c", "Consolidate now"],
  ],
  "Sync conflicts": [
    ["j k", "Next, previous"],
    ["m t b", "Keep this device’s words, the other’s, or both"],
    ["u", "Undo"],
  ],
};

/** The dialog that lists the keyboard shortcuts. */
export function Help({ onClose }: { onClose(): void }) {
  return (
    <Dialog title="Keys" onClose={onClose}>
      {Object.entries(KEYS).map(([place, rows]) => (
        <>
          <h3>{place}</h3>
          <dl class="keys">
            {rows.map(([keys, does]) => (
              <>
                <dt>{keys.split(" ").map((key) => (key === "…" ? key : <kbd>{key}</kbd>))}</dt>
                <dd>{does}</dd>
              </>
            ))}
          </dl>
        </>
      ))}
      <div class="actions">
        <button onClick={onClose}>Close</button>
      </div>
    </Dialog>
  );
}
