/** Finds and starts a vault's daemon. The places are those of laplasd/system/locations.py. */
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { createConnection } from "node:net";
import { homedir } from "node:os";
import { addAbortSignal } from "node:stream";
import { promisify } from "node:util";

import { jsonRpc, notRunning, overHttp, type Transport } from "../shared/rpc";

const { env } = process;
const isWindows = process.platform === "win32";
const USUAL = { data: ".local/share", state: ".local/state" };
const NOT_INSTALLED = "laplasd was not found. Run `laplasd install obsidian` on this device.";
const SANDBOXED =
  "Obsidian runs in a sandbox, from which it cannot start laplasd. " +
  "In a terminal, run `laplasd install obsidian` and `laplasd install service`.";

/** Uses the socket where this app can see it, and otherwise loopback HTTP with the token. */
export async function connect(vault: string): Promise<Transport> {
  for (const path of sockets(vault)) {
    const transport = overSocket(path);
    if (await transport("ping", {}).catch(() => null)) return transport;
  }
  // A Flatpak or Snap has a runtime folder of its own, but shares the network.
  const [file] = keys(vault).flatMap((key) => deviceFiles("data", `http/${key}.json`));
  if (!file) throw notRunning();
  const { port, token } = JSON.parse(readFileSync(file, "utf8")) as Record<string, string>;
  return overHttp(`http://127.0.0.1:${port}`, token ?? "");
}

/** Gives each call its own connection, as the daemon answers a connection in order. */
function overSocket(path: string): Transport {
  return jsonRpc(async (body, signal) => {
    const socket = createConnection(path).setEncoding("utf8");
    if (signal) addAbortSignal(signal, socket); // The `signal` option would leave a listener on it.
    socket.write(`${body}\n`);
    let line = "";
    for await (const chunk of socket as AsyncIterable<string>) {
      line += chunk;
      if (chunk.endsWith("\n")) break;
    }
    return JSON.parse(line) as object;
  });
}

/** Lists the addresses at which the daemon may listen: Unix sockets, or a Windows named pipe. */
function sockets(vault: string): string[] {
  return keys(vault).flatMap((key) => {
    const links = deviceFiles("state", `${key}/socket`);
    if (isWindows) return links.map((link) => readFileSync(link, "utf8"));
    const user = process.getuid?.();
    return [
      `${env.XDG_RUNTIME_DIR}/laplasd/${key}.sock`,
      `/tmp/laplasd-${user}/${key}.sock`,
      ...links,
    ]
      .filter((path) => existsSync(path) && statSync(path).uid === user)
      .map((path) => realpathSync(path));
  });
}

/** Starts the daemon. The command comes from the device, since a vault's files may be synced. */
export async function start(vault: string): Promise<void> {
  if (env.FLATPAK_ID) throw new Error(SANDBOXED);
  const [program = "laplasd", ...words] = installedCommand();
  const given = [...words, "start", "--vault", vault];
  await promisify(execFile)(program, given, { windowsHide: true }).catch(
    ({ stderr }: { stderr?: string }) => Promise.reject(new Error(stderr?.trim() || NOT_INSTALLED)),
  );
}

/** The command that `laplasd install` stored. It begins by setting any XDG folder that has moved. */
function installedCommand(): string[] {
  const [file] = deviceFiles("data", "command.json", []);
  return file ? (JSON.parse(readFileSync(file, "utf8")) as { command: string[] }).command : [];
}

/** Hashes the vault's path as the daemon does. macOS accepts a path in either Unicode form. */
function keys(vault: string): string[] {
  const path = isWindows ? realpathSync.native(vault).replaceAll("\\", "/") : realpathSync(vault);
  const forms = process.platform === "darwin" ? [path.normalize("NFC"), path.normalize("NFD")] : [];
  return [...new Set([path, ...forms])].map((form) =>
    createHash("sha256").update(form).digest("hex").slice(0, 16),
  );
}

/** Lists the copies of a file that exist. A sandbox changes the XDG variables, and a Snap `HOME`. */
function deviceFiles(kind: "data" | "state", name: string, command = installedCommand()): string[] {
  const [variable, usual] = [`XDG_${kind.toUpperCase()}_HOME`, USUAL[kind]];
  const moved = command.find((word) => word.startsWith(`${variable}=`))?.slice(variable.length + 1);
  const home = env.SNAP_REAL_HOME ?? homedir();
  const folders = isWindows
    ? [`${env.LOCALAPPDATA ?? `${home}/AppData/Local`}/laplasd/${kind}`]
    : [moved, env[variable], `${home}/${usual}`, `${home}/Library/Application Support`]
        .filter(Boolean)
        .map((base) => `${base}/laplasd`);
  return folders.map((folder) => `${folder}/${name}`).filter(existsSync);
}
