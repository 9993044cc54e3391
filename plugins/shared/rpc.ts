/** JSON-RPC messages and errors, as both transports use them. */
import type { Change } from "./api";

/** A failed call. `code` is the daemon's error code, or `down` if no daemon answered. */
export class Failure extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly candidates: string[] = [],
  ) {
    super(message);
  }
}

export interface Transport {
  /** Calls an operation. The promise rejects with a `Failure`. */
  call(method: string, params: object): Promise<unknown>;
  /** Reports a change to everything on connecting, then each real one. Rejects on disconnecting. */
  watch(report: (change: Change) => void, signal: AbortSignal): Promise<void>;
}

export interface Reply {
  result?: unknown;
  error?: { message: string; data?: { code: string; candidates?: string[] } };
}

export function notRunning(): Failure {
  return new Failure("down", "laplasd is not running on this vault.");
}

export function request(method: string, params: object): string {
  return JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
}

export function resultOf({ result, error }: Reply): unknown {
  if (error)
    throw new Failure(error.data?.code ?? "internal", error.message, error.data?.candidates);
  return result;
}

/** Makes a notice which says that any file may have changed. */
export function changeToEverything({
  instance,
  revision,
}: Pick<Change, "instance" | "revision">): Change {
  return { instance, revision, paths: [], truncated: true };
}

export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  return new Failure("internal", error instanceof Error ? error.message : String(error));
}
