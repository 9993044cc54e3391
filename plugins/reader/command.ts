/** The command `node verify.cjs FILE`. It prints and exits just as `laplasd verify` does. */
import { readFileSync, statSync } from "node:fs";

import { checkSize, Pack } from "./pack";
import { verdict } from "./seal";

const EXIT_CODES = { valid: 0, invalid: 1, unsigned: 2 };

async function verify(file: string): Promise<number> {
  checkSize(statSync(file).size);
  const pack = await Pack.open(readFileSync(file));
  const { digest, signature, reason, sealedBy } = verdict(pack);
  console.log(`digest     ${digest}`);
  console.log(`signature  ${signature}${reason ? ` (${reason})` : ""}`);
  console.log(`sealed by  ${sealedBy ?? "nobody"}`);
  if (pack.columns("timestamps").length)
    console.log("existed by not checked: use `laplasd verify`");
  return EXIT_CODES[signature];
}

const [file] = process.argv.slice(2);
(file ? verify(file) : Promise.reject(new Error("Give a pack's file name."))).then(
  (code) => (process.exitCode = code),
  (error) => {
    console.error(`${file ?? "verify"}: ${error.message}`);
    process.exitCode = 1;
  },
);
