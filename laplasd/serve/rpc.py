"""Decodes JSON-RPC 2.0 requests and builds their replies, for any transport."""

import logging
from collections.abc import Callable
from typing import Any

import msgspec

from laplasd import ops
from laplasd.errors import LaplasdError

log = logging.getLogger(__name__)

MAX_BATCH = 100
MAX_CONNECTIONS = 512
MAX_REQUEST = 4_000_000
TOO_LARGE = f"A request can have {MAX_REQUEST:,} bytes. Send less."
PARSE_ERROR, INVALID_REQUEST, INTERNAL_ERROR = -32700, -32600, -32603

Caller = Callable[[str, object], dict[str, Any]]


def answer(line: bytes, call: Caller) -> bytes:
    """Runs a request or a batch through `call`. Returns the reply, or nothing if none is due."""
    try:
        request = msgspec.json.decode(line)
    except (ValueError, RecursionError) as error:
        return refusal("invalid", f"Not JSON ({error}). Send one request a line.", PARSE_ERROR)
    if not isinstance(request, list) or not request:
        reply: object = _answer_one(request, call)
    elif len(request) > MAX_BATCH:
        return refusal("too_large", f"A batch can hold {MAX_BATCH} requests. Split it.")
    else:
        reply = list(filter(None, (_answer_one(each, call) for each in request)))
    return ops.encode(reply) if reply else b""


def refusal(code: str, message: str, number: int | None = None) -> bytes:
    """Returns the reply to something that cannot be taken as a request."""
    error = LaplasdError(code, message, number=number).as_json_rpc()
    return ops.encode({"jsonrpc": "2.0", "id": None, "error": error})


def _answer_one(request: object, call: Caller) -> dict[str, object] | None:
    given = request if isinstance(request, dict) else {}
    reply: dict[str, object] = {"jsonrpc": "2.0", "id": given.get("id")}
    if not isinstance(method := given.get("method"), str):
        message = 'A request is an object such as {"jsonrpc": "2.0", "id": 1, "method": "ping"}.'
        reply["error"] = LaplasdError("invalid", message, number=INVALID_REQUEST).as_json_rpc()
        return reply
    try:
        reply["result"] = call(method, given.get("params"))
    except LaplasdError as failure:
        reply["error"] = failure.as_json_rpc()
    except Exception as error:
        log.exception("%s failed", method)
        message = (
            f"laplasd failed ({error!r}). Please report this, with the log that `status` names."
        )
        reply["error"] = LaplasdError("internal", message, number=INTERNAL_ERROR).as_json_rpc()
    return reply if "id" in given else None
