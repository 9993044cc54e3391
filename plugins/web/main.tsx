/** The web view's entry point. */
import "./styles/app.css";

import { Client } from "../shared/client";
import { type Host, mount } from "../shared/host";
import { App, reasonSubject } from "./App";
import { addressOf, replaceRoute } from "./route";
import { manageScrolling } from "./scrolling";
import { TabTransport } from "./transport";

/** `laplasd ui` puts the token in the address. This moves it to storage, out of the history. */
function takeToken(): boolean {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    localStorage.setItem("token", token);
    replaceRoute({ page: "search" });
  }
  return Boolean(token);
}

takeToken();
addEventListener("hashchange", () => takeToken() && location.reload());
manageScrolling();

const host: Host = {
  client: new Client(new TabTransport(location.origin, localStorage.getItem("token") ?? "")),
  address: addressOf,
  open(target, event) {
    if (event?.ctrlKey || event?.metaKey) open(addressOf(target));
    else location.assign(addressOf(target));
  },
  pickReason: (entity) => reasonSubject.set(entity),
};

mount(document.body, host, <App />);
