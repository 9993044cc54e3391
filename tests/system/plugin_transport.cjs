// Uses the Obsidian plugin's transport alone: prints the first change, and then a search's paths.
const [bundle, vault] = process.argv.slice(2);
const transport = new (require(bundle).DaemonTransport)(vault);
const stop = new AbortController();

async function report({ paths }) {
  console.log(JSON.stringify(paths));
  if (!paths.length) return;
  const { cards } = await transport.call("find", { query: "walrus", fresh: true });
  console.log(JSON.stringify(cards.map((card) => card.path)));
  stop.abort();
}

transport.watch(report, stop.signal).catch((failure) => console.log(JSON.stringify(failure.code)));
