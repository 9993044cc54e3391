import assert from "node:assert/strict";
import { test } from "node:test";

import { act } from "preact/test-utils";

import { Client } from "../shared/client";
import { useQuery } from "../shared/hooks";
import { mount } from "../shared/host";
import { Failure, type Transport } from "../shared/rpc";
import { QuestionSection } from "../shared/views/Questions";
import { announce } from "../shared/views/Toast";
import { toast } from "../shared/writes";

/** Refuses some connections, and then stays connected. Only `stats` can have an answer. */
function connector(refusals = 0, stats?: () => Promise<unknown>) {
  const transport: Transport = async (name) => {
    if (name === "ping") return { instance: "a", revision: 1 };
    if (name === "wait") return new Promise(() => {});
    if (name === "stats" && stats) return stats();
    throw new Failure("down", "No answer.");
  };
  return async () => {
    if (refusals-- > 0) throw new Failure("down", "Not running.");
    return transport;
  };
}

test("changes that come while an answer is on its way cause one further call", async () => {
  const replies: ((answer: unknown) => void)[] = [];
  const client = new Client(connector(0, () => new Promise((reply) => replies.push(reply))));
  await new Promise(setImmediate);
  const root = document.createElement("div");
  const Revision = () => <>{useQuery("stats", {}).answer?.revision}</>;
  await act(() => void mount(root, { client, open() {}, pickReason() {} }, <Revision />));
  await new Promise(setImmediate);
  const refreshed = Promise.all([client.refresh(), client.refresh(), client.refresh()]);
  for (const revision of [1, 2]) {
    replies[revision - 1]?.({ revision });
    await act(() => new Promise((turn) => setTimeout(turn)));
  }
  await act(() => refreshed.then(() => new Promise((turn) => setTimeout(turn))));
  client.close();
  assert.deepEqual([replies.length, root.textContent], [2, "2"]);
});

test("the client says once that the daemon is down, and reconnects", async () => {
  const client = new Client(connector(2));
  const states: string[] = [];
  await new Promise((connected) =>
    client.connection.subscribe(
      ({ state }) => states.push(state) && state === "up" && connected(0),
    ),
  );
  client.close();
  assert.deepEqual(states, ["connecting", "down", "up"]);
});

test("a question is answered once, and is shown only while the daemon lists it", async () => {
  const done: string[] = [];
  const client = new Client(connector());
  const root = document.createElement("div");
  const question = (id: string) => {
    const act = async () => (done.push(id), { op: id, reason: null, paths: [] });
    return {
      id,
      body: id,
      choices: [{ label: "Yes", act }],
    };
  };
  const show = (...ids: string[]) =>
    act(
      () =>
        void mount(
          root,
          { client, open() {}, pickReason() {} },
          <QuestionSection title="Q" questions={ids.map(question)} />,
        ),
    );
  const click = (selector: string, times = 1) =>
    act(async () => {
      while (times--) root.querySelector<HTMLElement>(selector)?.click();
      await new Promise(setImmediate);
    });

  await show("a", "b");
  await click("button", 2);
  await show("c", "b");
  assert.deepEqual(
    [...root.querySelectorAll("li")].map((row) => row.firstChild?.textContent),
    ["c", "b"],
  );
  await show("a");
  await click("button");
  client.close();
  assert.deepEqual(done, ["a", "a"]);
});

test("a message says what the receipt says, and a final verdict offers nothing to undo", () => {
  announce("Done.", { op: "a", reason: "One was spared.", paths: ["a", "b"], is_final: true });
  assert.deepEqual(toast.value, { text: "Done. That changed 2 files. One was spared.", op: null });
  announce("Done.", { op: "a", reason: null, paths: ["a"], is_final: false });
  assert.deepEqual(toast.value, { text: "Done.", op: "a" });
  announce("Done.", { op: null, reason: "It says so already.", paths: [] });
  assert.deepEqual(toast.value, { text: "It says so already.", op: null });
});
