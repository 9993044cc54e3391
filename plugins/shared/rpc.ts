/** JSON-RPC calls and their errors, whatever carries them to the daemon. */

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

/** Calls an operation. The promise rejects with a `Failure`. */
export type Transport = (method: string, params: object, signal?: AbortSignal) => Promise<unknown>;

interface Reply {
  result?: unknown;
  error?: { message: string; data?: { code: string; candidates?: string[] } };
}

/** Makes a transport from a function that sends one message and gives the reply. */
export function jsonRpc(send: (body: string, signal?: AbortSignal) => Promise<Reply>): Transport {
  return async (method, params, signal) => {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const { result, error } = await send(body, signal).catch((error) => {
      throw error instanceof Failure ? error : notRunning();
    });
    if (error)
      throw new Failure(error.data?.code ?? "internal", error.message, error.data?.candidates);
    return result;
  };
}

export function overHttp(origin: string, token: string): Transport {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  return jsonRpc(async (body, signal) => {
    const response = await fetch(`${origin}/rpc`, { method: "POST", headers, body, signal });
    if (response.headers.get("Content-Type")?.includes("json")) return response.json() as object;
    const said = (await response.text()).slice(0, 200);
    throw new Failure("forbidden", `${origin} answered ${response.status}: ${said}`);
  });
}

export function notRunning(): Failure {
  return new Failure("down", "laplasd is not running on this vault.");
}

export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  return new Failure("internal", error instanceof Error ? error.message : String(error));
}
