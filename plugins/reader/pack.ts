/** Opens a pack and reads its tables, with the same checks as laplasd's own reader. */
import start, { type Database, type SqlValue } from "sql.js";
import engine from "sql.js/dist/sql-wasm.wasm";

const FORMAT_VERSION = 3;
const MAX_BYTES = 1e9;
const FILES = "laplasd_files";
const strict = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** One value of a table. `kind` is SQLite's type. Text is bytes too, as sql.js cuts it at a NUL. */
export interface Cell {
  kind: string;
  bytes: Uint8Array;
}

export function checkSize(size: number): void {
  if (size > MAX_BYTES) throw new Error("It is over the 1 GB that a pack can have.");
}

export class Pack {
  readonly manifest: Map<string, string>;
  private readonly isStored: Map<string, boolean>;

  private constructor(private readonly database: Database) {
    const listed = this.query(
      "SELECT lower(name), rootpage FROM sqlite_master WHERE type != 'index'",
    );
    this.isStored = new Map(listed.map(([name, page]) => [String(name), Boolean(page)]));
    const rows = this.texts("manifest", ["key", "value"]) as [string, string][];
    this.manifest = new Map(rows);
    const version = this.manifest.get("format_version") ?? "";
    if (!/^\d+$/.test(version) || rows.length > this.manifest.size)
      throw new Error("It is a database, but no pack.");
    if (Number(version) > FORMAT_VERSION)
      throw new Error(`It has format version ${version}, newer than ${FORMAT_VERSION}.`);
  }

  static async open(file: Uint8Array): Promise<Pack> {
    if (String.fromCharCode(...file.subarray(0, 16)) !== "SQLite format 3\0")
      throw new Error("It is not a pack.");
    const header = new DataView(file.buffer, file.byteOffset, file.length);
    const page = file.length < 512 ? 0 : header.getUint16(16);
    if (!page || file.length < header.getUint32(28) * (page === 1 ? 65536 : page))
      throw new Error("It is cut short.");
    const wasmBinary = Uint8Array.from(atob(engine), (byte) => byte.charCodeAt(0)).buffer;
    return new Pack(new (await start({ wasmBinary })).Database(file));
  }

  columns(table: string): string[] {
    if (!this.isStored.has(table)) return [];
    const found = this.query("SELECT lower(name), hidden FROM pragma_table_xinfo(?)", [table]);
    if (!this.isStored.get(table) || found.some(([, hidden]) => hidden))
      throw new Error(`Its ${table} is computed, not stored.`);
    return found.map(([name]) => String(name));
  }

  /** Reads some columns of every row. It gives no rows if the table or a column is missing. */
  cells(table: string, columns: string[]): Cell[][] {
    const known = this.columns(table);
    if (!columns.length || columns.some((each) => !known.includes(each))) return [];
    const listed = columns.map(quoted).map((each) => `typeof(${each}), CAST(${each} AS BLOB)`);
    return this.query(`SELECT ${listed.join()} FROM ${quoted(table)} NOT INDEXED`).map((row) =>
      columns.map((_, n) => ({
        kind: String(row[2 * n]),
        bytes: (row[2 * n + 1] as Uint8Array | null) ?? new Uint8Array(),
      })),
    );
  }

  texts(table: string, columns: string[]): string[][] {
    return this.cells(table, columns).map((row) => row.map(({ bytes }) => strict.decode(bytes)));
  }

  /** Whether laplasd's own hash covers a table. Anyone could add another one to a sealed pack. */
  covers(table: string): boolean {
    const covered = this.manifest.get("laplasd_tables")?.split(" ") ?? [];
    return this.manifest.has("laplasd_hash") && covered.includes(table);
  }

  /** Gives the content of each note, by its path. */
  files(): Map<string, Uint8Array> {
    const rows = this.covers(FILES) ? this.cells(FILES, ["path", "content"]) : [];
    const pairs = rows as [Cell, Cell][];
    return new Map(pairs.map(([path, content]) => [strict.decode(path.bytes), content.bytes]));
  }

  private query(sql: string, values: string[] = []): SqlValue[][] {
    return this.database.exec(sql, values)[0]?.values ?? [];
  }
}

function quoted(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
