// Runs the unit tests in tests/. Node cannot load TypeScript, so esbuild compiles them first.
import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import process from "node:process";

import { build } from "esbuild";

process.chdir(import.meta.dirname);
const outdir = "node_modules/.cache/tests";
rmSync(outdir, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ["tests/*.test.ts*"],
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
  outdir,
  outExtension: { ".js": ".mjs" },
  metafile: true,
});
const files = Object.keys(metafile.outputs);
const options = ["--import", "./tests/browser.mjs", "--test", "--test-reporter=spec"];
process.exitCode = spawnSync(process.execPath, [...options, ...files], { stdio: "inherit" }).status;
