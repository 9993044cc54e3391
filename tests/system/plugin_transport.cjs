// Uses the Obsidian plugin's transport alone: prints the first change, and then a search's paths.
const assert = require("node:assert");
const { getEventListeners } = require("node:events");

const [bundle, vault] = process.argv.slice(2);
const print = (value) => console.log(JSON.stringify(value));

async function main() {
  const call = await require(bundle).connect(vault);
  const { revision } = await call("ping", {});
  print([]);
  const { signal } = new AbortController();
  print((await call("wait", { after: revision }, signal)).paths);
  const { cards } = await call("find", { query: "walrus", fresh: true });
  // The plugin waits with one signal for as long as it is connected. Only `fetch` cleans up late.
  if (process.env.ON_SOCKET) assert.deepEqual(getEventListeners(signal, "abort"), []);
  print(cards.map((card) => card.path));
}

main().catch((failure) => print(failure.code));
