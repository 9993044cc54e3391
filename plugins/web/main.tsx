/** The web view's entry point. */
import "./styles/app.css";

import { type Signal, signal } from "@preact/signals";

import { Client } from "../shared/client";
import { type Host, mount } from "../shared/host";
import { AddReason } from "../shared/views/AddReason";
import { App, showDialog } from "./App";
import { addressOf, step } from "./route";
import { manageScrolling } from "./scrolling";
import { tabTransport } from "./transport";

/** `laplasd ui` puts the token in the address. This moves it to storage, out of the history. */
function takeToken(): void {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  localStorage.setItem("token", token);
  history.replaceState(history.state, "", "#/search");
}

takeToken();
addEventListener("popstate", () => location.hash.startsWith("#token=") && location.reload());
manageScrolling();

const kept: Record<string, Signal<Record<string, unknown>>> = {};
const host: Host = {
  client: new Client(async () => tabTransport),
  address: addressOf,
  kept: () => (kept[step.value] ??= signal({})),
  open(target, event) {
    if (event?.ctrlKey || event?.metaKey) open(addressOf(target));
    else location.assign(addressOf(target));
  },
  pickReason: (entity) =>
    showDialog("Add a reason", (close) => <AddReason entity={entity} onDone={close} />),
};

mount(document.body, host, <App />);
