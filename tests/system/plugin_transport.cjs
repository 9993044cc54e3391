// Uses the Obsidian plugin's transport alone: prints the first change, and then a search's paths.
const [bundle, vault] = process.argv.slice(2);
const print = (value) => console.log(JSON.stringify(value));

async function main() {
  const call = await require(bundle).connect(vault);
  const { revision } = await call("ping", {});
  print([]);
  print((await call("wait", { after: revision })).paths);
  print((await call("find", { query: "walrus", fresh: true })).cards.map((card) => card.path));
}

main().catch((failure) => print(failure.code));
