"""Decodes JSON-RPC 2.0 requests and builds their replies, for any transport."""

import logging
from collections.abc import Callable
from typing import Any

import msgspec

from laplasd.errors import LaplasdError

log = logging.getLogger(__name__)

MAX_BATCH = 100
MAX_CONNECTIONS = 512
MAX_REQUEST = 4_000_000
TOO_LARGE = f"A request can have {MAX_REQUEST:,} bytes. Send less."
PARSE_ERROR, INVALID_REQUEST, INTERNAL_ERROR = -32700, -32600, -32603

Caller = Callable[[str, object], dict[str, Any]]


def answer(line: bytes, call: Caller) -> object | None:
    """Runs a request or a batch through `call`. Returns the reply, or None if none is due."""
    try:
        request = msgspec.json.decode(line)
    except (ValueError, RecursionError) as error:
        return error_reply(
            LaplasdError(
                "invalid", f"Not JSON ({error}). Send one request a line.", number=PARSE_ERROR
            )
        )
    if not isinstance(request, list) or not request:
        return _answer_one(request, call)
    if len(request) > MAX_BATCH:
        return error_reply(
            LaplasdError("too_large", f"A batch can hold {MAX_BATCH} requests. Split it.")
        )
    return [reply for each in request if (reply := _answer_one(each, call))] or None


def error_reply(failure: LaplasdError, request_id: object = None) -> dict[str, object]:
    return {"jsonrpc": "2.0", "id": request_id, "error": failure.as_json_rpc()}


def _answer_one(request: object, call: Caller) -> dict[str, object] | None:
    if not isinstance(request, dict) or not isinstance(request.get("method"), str):
        message = 'A request is an object such as {"jsonrpc": "2.0", "id": 1, "method": "ping"}.'
        request_id = request.get("id") if isinstance(request, dict) else None
        return error_reply(LaplasdError("invalid", message, number=INVALID_REQUEST), request_id)
    try:
        result = call(request["method"], request.get("params"))
        reply = {"jsonrpc": "2.0", "id": request.get("id"), "result": result}
    except LaplasdError as failure:
        reply = error_reply(failure, request.get("id"))
    except Exception as error:
        log.exception("%s failed", request["method"])
        message = (
            f"laplasd failed ({error!r}). Please report this, with the log that `status` names."
        )
        reply = error_reply(
            LaplasdError("internal", message, number=INTERNAL_ERROR), request.get("id")
        )
    return reply if "id" in request else None
