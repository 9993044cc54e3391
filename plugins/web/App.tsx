/** The frame around every page: the menu, the time bar, and the dialogs that any page can open. */
import { signal } from "@preact/signals";
import type { ComponentChildren, FunctionComponent } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import { useQuery, useStatus } from "../shared/hooks";
import { useHost } from "../shared/host";
import type { Failure } from "../shared/rpc";
import { Backup } from "../shared/views/Backup";
import { Dialog } from "../shared/views/Dialog";
import { Offline } from "../shared/views/Offline";
import { dismissToast, Toast } from "../shared/views/Toast";
import { help } from "./Help";
import { useKeys } from "./keys";
import { NotePage } from "./note/NotePage";
import { Graph } from "./pages/Graph";
import { History } from "./pages/History";
import { Home } from "./pages/Home";
import { Open } from "./pages/Open";
import { FILTERS, Review } from "./pages/Review";
import { Why } from "./pages/Why";
import { Empty, Failures } from "./parts";
import { address, type Route, route as currentRoute } from "./route";
import { aimAt } from "./scrolling";
import { theme } from "./theme";
import { TimeBar } from "./TimeBar";

interface Page {
  title: string;
  view: FunctionComponent<Route>;
  /** Whether it can show the vault as it was. */
  showsPast?: boolean;
}

const MENU: Record<string, Page> = {
  search: { title: "Home", view: Home, showsPast: true },
  open: { title: "Open questions", view: Open, showsPast: true },
  graph: { title: "Graph", view: Graph, showsPast: true },
  history: { title: "History", view: History, showsPast: true },
  review: { title: "Review", view: Review },
};
const PAGES = new Map(
  Object.entries({
    ...MENU,
    ...Object.fromEntries(FILTERS.map(({ page, title }) => [page, { title, view: Review }])),
    note: { title: "Note", view: NotePage, showsPast: true },
    why: { title: "Why", view: Why, showsPast: true },
  }),
);
const NEXT_THEME: Record<string, string> = { system: "light", light: "dark" };
const NO_PAGE: Page = {
  title: "Not found",
  view: () => <Empty title="There is no such page">Choose one from the menu.</Empty>,
};

const dialog = signal<ComponentChildren>(null);

/** Opens a dialog over whichever page is on show. `body` gets the function that closes it. */
export function showDialog(title: string, body: (close: () => void) => ComponentChildren): void {
  const close = () => (dialog.value = null);
  dialog.value = (
    <Dialog title={title} onClose={close}>
      {body(close)}
    </Dialog>
  );
}

const visit = (page: string) => location.assign(address({ page }));
const showHelp = () => showDialog("Keys", help);

export function App() {
  const { client } = useHost();
  const route = currentRoute.value;
  const connection = client.connection.value;
  const isDown = connection.state === "down";
  const status = useStatus();
  const main = useRef<HTMLElement>(null);
  const page = PAGES.get(route.page) ?? NO_PAGE;
  const vault = status?.vault.split(/[/\\]/).at(-1) ?? "laplasd";

  useLayoutEffect(() => {
    document.title = `${route.id ?? page.title} · ${vault}`;
  });
  useLayoutEffect(() => {
    if (!main.current?.contains(document.activeElement))
      main.current?.focus({ preventScroll: true });
  }, [route.page, route.id]);
  // A daemon that starts again gives partial answers at first, and the page may shrink.
  useLayoutEffect(() => void (status && isDown && aimAt("saved")), [isDown]);
  useKeys({
    ...Object.fromEntries(Object.keys(MENU).map((name, index) => [index + 1, () => visit(name)])),
    "/": () =>
      route.page === "search" ? main.current?.querySelector("input")?.focus() : visit("search"),
    "?": showHelp,
    Escape: dismissToast,
  });

  return (
    <div class="app">
      <nav class="menu" aria-label="Pages">
        <h1 title={status?.vault}>
          <img src="icon.svg" alt="" /> <span>{vault}</span>
        </h1>
        <Menu current={page.view === Review ? "review" : route.page} />
        <footer>
          <div class="backup">
            <Backup review={address({ page: "review" })} />
          </div>
          <button class="quiet" onClick={() => (theme.value = NEXT_THEME[theme.value] ?? "system")}>
            Theme: {theme}
          </button>
          <button class="quiet help" onClick={showHelp}>
            Keys <kbd>?</kbd>
          </button>
        </footer>
      </nav>
      <main ref={main} tabIndex={-1}>
        <Failures />
        {status && <page.view {...route} />}
        {isDown && <Unreachable failure={connection.failure} />}
      </main>
      {status && page.showsPast && <TimeBar at={route.at} />}
      <Toast />
      {dialog.value}
    </div>
  );
}

function Menu({ current }: { current: string }) {
  const waiting = useQuery("checkin", { limit: 0 }, { perCommit: true }).answer?.total ?? 0;
  return (
    <ul>
      {Object.entries(MENU).map(([page, { title }], index) => (
        <li>
          <a href={address({ page })} aria-current={page === current && "page"}>
            {title}
            {page === "review" && waiting > 0 && <span class="count">{waiting}</span>}
            <kbd aria-hidden="true">{index + 1}</kbd>
          </a>
        </li>
      ))}
    </ul>
  );
}

function Unreachable({ failure }: { failure: Failure }) {
  return (
    <div class="unreachable">
      {failure.code === "forbidden" ? (
        <Empty title="This browser has no key to the vault">
          Run <code>laplasd ui</code> in the vault’s folder, and open the address that it prints.
        </Empty>
      ) : (
        <Offline />
      )}
    </div>
  );
}
