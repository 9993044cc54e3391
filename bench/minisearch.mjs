// Prints the seconds that MiniSearch takes to index a vault that is already in memory.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import MiniSearch from "minisearch";

const vault = process.argv[2];
const notes = readdirSync(vault, { recursive: true })
  .filter((path) => path.endsWith(".md"))
  .map((path, id) => ({ id, title: basename(path, ".md"), body: readFileSync(join(vault, path), "utf8") }));

const began = performance.now();
new MiniSearch({ fields: ["title", "body"] }).addAll(notes);
console.log((performance.now() - began) / 1000);
