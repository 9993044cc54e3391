/** Checks a pack's seal and its covering hash, as docs/pack-format.md specifies them. */
import * as ed25519 from "@noble/ed25519";
import { sha256, sha512 } from "@noble/hashes/sha2.js";
import { bytesToHex, concatBytes, hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";

import type { Cell, Pack } from "./pack";

ed25519.hashes.sha512 = sha512;

const SEAL_KEYS = ["sig_alg", "sig_pubkey", "sig", "sig_digest_v"];
const DIGESTED = {
  manifest: "key value",
  lmd_source: "shard_id content",
  entities: "id label type layer fields_json stable_id",
  edges: "src dst role kind",
  thinks: "host think_id type title body author at status due deleted",
  commits: "sha time author parents",
};
const KINDS: Record<string, string> = { text: "t", blob: "b" };

export interface Verdict {
  digest: string;
  signature: "valid" | "invalid" | "unsigned";
  reason?: string;
  sealedBy?: string;
}

export function verdict(pack: Pack): Verdict {
  const signed = digest(pack);
  const [reason, hex] = [whyInvalid(pack, signed), bytesToHex(signed)];
  if (reason) return { digest: hex, signature: "invalid", reason };
  if (!pack.manifest.get("sig")) return { digest: hex, signature: "unsigned" };
  return { digest: hex, signature: "valid", sealedBy: pack.manifest.get("sig_pubkey") };
}

function whyInvalid(pack: Pack, signed: Uint8Array): string | undefined {
  const [algorithm, key, signature, version] = SEAL_KEYS.map((name) => pack.manifest.get(name));
  if (signature) {
    if (algorithm !== "ed25519" || version !== "1") return "Its seal is of an unknown kind.";
    const isHex = /^[0-9a-f]{128} [0-9a-f]{64}$/i.test(`${signature} ${key}`);
    if (
      !isHex ||
      !ed25519.verify(hexToBytes(signature), signed, hexToBytes(key ?? ""), { zip215: false })
    ) {
      return "It has changed since it was sealed.";
    }
  }
  const covering = pack.manifest.get("laplasd_hash");
  if (covering !== undefined && covering !== coveringHash(pack))
    return "Its notes or tables have changed since it was written.";
}

function digest(pack: Pack): Uint8Array {
  const hash = sha256.create();
  for (const [table, columns] of Object.entries(DIGESTED)) {
    hash.update(utf8ToBytes(`\x1d${table}`));
    const rows = pack.texts(table, columns.split(" "));
    const kept = rows.filter(([key]) => table !== "manifest" || !SEAL_KEYS.includes(key ?? ""));
    // UTF-8 sorts by code point, which JavaScript's strings do not.
    for (const row of kept.map((each) => each.map((text) => utf8ToBytes(text))).sort(byCells)) {
      row.forEach((cell, n) => hash.update(Uint8Array.of(n ? 0x1f : 0x1e)).update(cell));
    }
  }
  return hash.digest();
}

function coveringHash(pack: Pack): string {
  const hash = sha256.create();
  const cell = (kind: string, text: string) => ({ kind, bytes: utf8ToBytes(text) });
  for (const table of pack.manifest.get("laplasd_tables")?.split(" ") ?? []) {
    const columns = pack.columns(table);
    const rows = pack.cells(table, columns).map(rowHash).sort(byBytes);
    const names = columns.map((name) => cell("text", name));
    hash.update(rowHash([cell("text", table), cell("integer", `${rows.length}`), ...names]));
    for (const row of rows) hash.update(row);
  }
  return bytesToHex(hash.digest());
}

function rowHash(cells: Cell[]): Uint8Array {
  const parts = cells.flatMap(({ kind, bytes }) => [
    utf8ToBytes(`${KINDS[kind] ?? "n"}${bytes.length}:`),
    bytes,
  ]);
  return sha256(concatBytes(...parts));
}

function byCells(one: Uint8Array[], other: Uint8Array[]): number {
  return one.reduce((order, cell, n) => order || byBytes(cell, other[n] ?? cell), 0);
}

function byBytes(one: Uint8Array, other: Uint8Array): number {
  const at = one.findIndex((byte, n) => byte !== other[n]);
  return at < 0 ? one.length - other.length : (one[at] ?? 0) - (other[at] ?? -1);
}
