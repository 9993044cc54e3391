import { readFileSync, writeFileSync } from "node:fs";

import { build } from "esbuild";

import { bundling } from "../bundling.mjs";

const options = { ...bundling, loader: { ".wasm": "base64" }, outdir: "reader/bundle" };

await build({
  ...options,
  entryPoints: { verify: "reader/command.ts" },
  platform: "node",
  outExtension: { ".js": ".cjs" },
});

const { outputFiles } = await build({
  ...options,
  entryPoints: ["reader/page.tsx"],
  external: ["node:*", "fs", "path", "crypto"],
  write: false,
});
const built = (ending) => outputFiles.find(({ path }) => path.endsWith(ending)).text;
// Inside a script element, `<!--` would change how the browser finds the script's end.
const page = readFileSync("reader/page.html", "utf8")
  .replace("<style></style>", () => `<style>${built(".css")}</style>`)
  .replace(
    "<script></script>",
    () => `<script>${built(".js").replaceAll("<!--", "\\x3C!--")}</script>`,
  );
writeFileSync("reader/bundle/reader.html", page);
