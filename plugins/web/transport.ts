import { overHttp, type Transport } from "../shared/rpc";

/**
 * A browser opens six connections to a host, and each tab's `wait` holds one. So a hidden tab
 * does not wait, and catches up when it is shown again.
 */
export const tabTransport: Transport = async (method, params, signal) => {
  while (method === "wait" && document.hidden) {
    await new Promise((shown) => addEventListener("visibilitychange", shown, { once: true }));
  }
  return overHttp(location.origin, localStorage.getItem("token") ?? "")(method, params, signal);
};
