/** The Logseq plugin's entry point. It adds the sidebar, two commands and a toolbar button. */
import "@logseq/libs";
import "./styles.css";

import { effect } from "@preact/signals";

import { summarizeBackup } from "../shared/backup";
import { Client } from "../shared/client";
import { type Host, mount } from "../shared/host";
import { asFailure } from "../shared/rpc";
import { Sidebar, SidebarState, underCursor } from "../shared/views/Sidebar";
import { currentPage, open } from "./pages";
import { saver } from "./saving";
import { connect } from "./transport";

const FOLLOW_MS = 1000; // Logseq sends no event when another block is edited, so this polls.
const DOTS = { ok: "#3fa564", busy: "#999", off: "#d9922e", failing: "#e0484f" };
const COLOURS = {
  "--ls-primary-background-color": "--ground",
  "--ls-primary-text-color": "--ink",
  "--ls-link-text-color": "--accent",
  "--ls-border-color": "--line",
};

const sidebar = new SidebarState();
let selection = { start: -1, end: -1, text: "" };
let followed: { entity?: string; place?: string } = {};

function show(tab: "Note" | "Search") {
  followed = {};
  sidebar.tab.value = tab;
  logseq.showMainUI({ autoFocus: true });
  void follow();
}

function hide() {
  logseq.hideMainUI({ restoreEditingCursor: true });
}

async function follow() {
  if (!logseq.isMainUIVisible) return;
  const [entity, cursor, text] = await Promise.all([
    currentPage(),
    logseq.Editor.getEditingCursorPosition(),
    logseq.Editor.getEditingBlockContent(),
  ]);
  // A click in the sidebar ends editing, which must not change what it shows. Among the journals,
  // Logseq then names no page.
  if (!entity || (!cursor && entity === followed.entity)) return;
  if (entity !== followed.entity) sidebar.closePicker();
  const { start, end } = selection;
  const isSelected =
    [start, end].includes(cursor?.pos ?? NaN) && text?.slice(start, end) === selection.text;
  const at = cursor && underCursor(isSelected ? selection.text : "", text ?? "", cursor.pos);
  const place = JSON.stringify([entity, at]);
  if (place !== followed.place) sidebar.follow({ entity, ...at });
  followed = { entity, place };
}

async function adoptTheme(mode: string) {
  document.documentElement.dataset.theme = mode;
  const values = await logseq.UI.resolveThemeCssPropsVals(Object.keys(COLOURS));
  for (const [theirs, ours] of Object.entries(COLOURS)) {
    document.documentElement.style.setProperty(ours, values?.[theirs] ?? "");
  }
}

/** Updates the toolbar button. Its template is HTML in Logseq's own page, and a folder may be named in it. */
function showStatus(client: Client) {
  const { level, text } = summarizeBackup(client.connection.value, client.status.value);
  const title = `laplasd: ${text}`.replace(/[&"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const dot = `<span style="color: ${DOTS[level]}">●</span>`;
  const template = `<a class="button" data-on-click="toggle" title="${title}">${dot}&nbsp;Why</a>`;
  logseq.App.registerUIItem("toolbar", { key: "laplasd", template });
}

function main() {
  const client = new Client(connect);
  const host: Host = {
    client,
    open: (target) =>
      target.trailOf
        ? sidebar.showTrail(target.trailOf)
        : void open(client, target).catch((error) =>
            logseq.UI.showMsg(asFailure(error).message, "error"),
          ),
    pickReason: (entity) => (sidebar.tab.value = entity),
    save: saver(client, () => followed.entity),
  };
  const root = document.body.appendChild(document.createElement("main"));
  const draw = ({ visible }: { visible: boolean }) =>
    mount(root, host, <Sidebar state={sidebar} isHidden={!visible} onClose={hide} />);
  draw({ visible: false });
  logseq.on("ui:visible:changed", draw);
  logseq.setMainUIInlineStyle({
    position: "fixed",
    top: "48px",
    left: "auto",
    right: 0,
    width: "320px",
    height: "calc(100% - 48px)",
    zIndex: 11,
  });
  logseq.provideModel({ toggle: () => (logseq.isMainUIVisible ? hide() : show("Note")) });
  logseq.App.registerCommandPalette({ key: "why", label: "laplasd: Show why" }, () => show("Note"));
  logseq.App.registerCommandPalette({ key: "search", label: "laplasd: Search or ask" }, () =>
    show("Search"),
  );
  logseq.App.onRouteChanged(follow);
  logseq.Editor.onInputSelectionEnd((selected) => ((selection = selected), follow()));
  logseq.App.onCurrentGraphChanged(
    () => ((followed = {}), sidebar.closePicker(), sidebar.follow(null), client.reconnect()),
  );
  logseq.App.onThemeModeChanged(({ mode }) => adoptTheme(mode));
  void logseq.App.getUserConfigs().then(({ preferredThemeMode }) => adoptTheme(preferredThemeMode));
  // Esc first leaves the picker for a reason, and then closes the sidebar.
  addEventListener("keydown", ({ key }) => key === "Escape" && (sidebar.closePicker() || hide()));
  setInterval(follow, FOLLOW_MS);
  effect(() => showStatus(client));
}

void logseq.ready(main);
