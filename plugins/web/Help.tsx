const KEYS: Record<string, [keys: string, does: string][]> = {
  Anywhere: [
    ["1 … 5", "Go to a page"],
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
  Review: [
    ["j k", "Next card, previous card"],
    ["a r", "Accept or reject the outlined card"],
    ["m t b", "In a conflict, keep this device’s words, the other’s, or both"],
    ["u", "Undo the last verdict"],
    ["o", "Open the note"],
    ["c", "Consolidate now, under Consolidation"],
  ],
};

/** The body of the dialog that lists the keyboard shortcuts. */
export function help(close: () => void) {
  const lists = Object.entries(KEYS).map(([place, rows]) => [
    <h3>{place}</h3>,
    <dl class="keys">
      {rows.map(([keys, does]) => [
        <dt>{keys.split(" ").map((key) => (key === "…" ? key : <kbd>{key}</kbd>))}</dt>,
        <dd>{does}</dd>,
      ])}
    </dl>,
  ]);
  return [
    lists,
    <div class="actions">
      <button onClick={close}>Close</button>
    </div>,
  ];
}
