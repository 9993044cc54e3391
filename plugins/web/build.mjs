import { rmSync } from "node:fs";

import { build } from "esbuild";

import { bundling } from "../bundling.mjs";

const outdir = "web/bundle";
const options = { ...bundling, outdir, format: "esm", entryNames: "[name]", chunkNames: "[name]" };

rmSync(outdir, { recursive: true, force: true });
await build({
  ...options,
  entryPoints: { app: "web/main.tsx", index: "web/index.html", icon: "shared/icon.svg" },
  loader: { ".html": "copy", ".svg": "copy" },
  splitting: true,
  external: ["./diagrams.js"],
});
await build({
  ...options,
  entryPoints: ["web/chain/layout.worker.ts", "web/graph/forces.worker.ts", "web/diagrams.ts"],
});
