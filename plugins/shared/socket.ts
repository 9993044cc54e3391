/** JSON-RPC over the daemon's Unix socket or Windows named pipe, which Node opens alike. */
import { once } from "node:events";
import { createConnection, type Socket } from "node:net";

import type { Change, Envelope } from "./api";
import {
  notRunning,
  changeToEverything,
  type Reply,
  request,
  resultOf,
  type Transport,
} from "./rpc";

const MAX_IDLE = 4;

/** Splits at line feeds only. Newer Node's `readline` also splits at U+2028, which notes hold. */
async function* linesOf(socket: Socket): AsyncGenerator<string> {
  let unfinished = "";
  for await (const chunk of socket.setEncoding("utf8")) {
    const parts = (chunk as string).split("\n");
    parts[0] = unfinished + parts[0];
    unfinished = parts.pop() ?? "";
    yield* parts;
  }
}

class Connection {
  private readonly lines: AsyncIterator<string>;

  private constructor(readonly socket: Socket) {
    socket.on("error", () => socket.destroy());
    this.lines = linesOf(socket);
  }

  static async open(paths: string[]): Promise<Connection> {
    for (const path of paths) {
      const socket = createConnection(path);
      try {
        await once(socket, "connect");
        return new Connection(socket);
      } catch {
        socket.destroy();
      }
    }
    throw notRunning();
  }

  ask(method: string, params: object): Promise<Reply> {
    this.socket.write(`${request(method, params)}\n`);
    return this.next();
  }

  async next<Message>(): Promise<Message> {
    try {
      return JSON.parse((await this.lines.next()).value as string) as Message;
    } catch {
      this.socket.destroy();
      throw notRunning();
    }
  }
}

/** Gives each running call its own connection, as the daemon answers a connection in order. */
export class SocketTransport implements Transport {
  private idle: Connection[] = [];
  private isWatching = false;

  /** `locate` gives the places where the socket may be. */
  constructor(private readonly locate: () => string[]) {}

  async call(method: string, params: object): Promise<unknown> {
    const connection = this.idle.pop() ?? (await Connection.open(this.locate()));
    const reply = await connection.ask(method, params);
    if (this.isWatching && this.idle.length < MAX_IDLE) this.idle.push(connection);
    else connection.socket.destroy();
    return resultOf(reply);
  }

  async watch(report: (change: Change) => void, signal: AbortSignal): Promise<void> {
    const connection = await Connection.open(this.locate());
    const close = () => connection.socket.destroy();
    signal.addEventListener("abort", close);
    try {
      signal.throwIfAborted();
      const subscribed = resultOf(await connection.ask("subscribe", {})) as Envelope;
      this.isWatching = true;
      report(changeToEverything(subscribed));
      for (;;) report((await connection.next<{ params: Change }>()).params);
    } finally {
      signal.removeEventListener("abort", close);
      this.isWatching = false;
      for (const each of [connection, ...this.idle.splice(0)]) each.socket.destroy();
    }
  }
}
