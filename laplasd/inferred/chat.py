"""The client of a language model's server: Ollama's API, or the OpenAI-style one of llama.cpp."""

import time
from typing import Any, TypeVar

import httpx2
import msgspec

from laplasd.device.settings import DeviceSettings
from laplasd.errors import LaplasdError
from laplasd.system import locations, waits

MAX_TOKENS, CONTEXT_TOKENS = 700, 8192
MAX_REPLY = 1_000_000
CONNECT_SECONDS = 5

Shape = TypeVar("Shape")


class Chat:
    def __init__(self, device: DeviceSettings) -> None:
        self.model = device.llm_model or None
        self._is_ollama = device.llm_api == "ollama"
        self._url = device.llm_url.rstrip("/").removesuffix("/v1").removesuffix("/api")
        self._timeout = device.llm_timeout

    def prose(self, task: str, material: str) -> str:
        """Returns the model's answer as free text."""
        if not (said := self._complete(task, material, None, self._timeout)):
            raise self._bad_answer("nothing")
        return said

    def shaped(
        self, task: str, material: str, shape: type[Shape], timeout: float | None = None
    ) -> Shape:
        """Returns the model's answer as an instance of `shape`."""
        timeout = min(timeout or self._timeout, self._timeout)
        said = self._complete(task, material, _schema(shape), timeout)
        try:
            return msgspec.json.decode(said[said.find("{") : said.rfind("}") + 1], type=shape)
        except (ValueError, RecursionError) as error:
            raise self._bad_answer(f"something else than was asked for ({error})") from error

    def _complete(self, task: str, material: str, schema: object, timeout: float) -> str:
        self.model = self.model or self._first_model(timeout)
        messages = [{"role": "system", "content": task}, {"role": "user", "content": material}]
        body: dict[str, object] = {"model": self.model, "messages": messages, "stream": False}
        sampling = {"temperature": 0, "seed": 0}
        if self._is_ollama:
            options = sampling | {"num_predict": MAX_TOKENS, "num_ctx": CONTEXT_TOKENS}
            body |= {"options": options, "think": False} | ({"format": schema} if schema else {})
        else:
            shape = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
            body |= sampling | {"max_tokens": MAX_TOKENS}
            body |= {"response_format": shape} if schema else {}
        with waits.Wait("the language model"):
            path = "/api/chat" if self._is_ollama else "/v1/chat/completions"
            reply = self._request(path, body, timeout)
        try:
            said: str = (reply if self._is_ollama else reply["choices"][0])["message"]["content"]
            return said.rpartition("</think>")[2].strip()
        except (LookupError, TypeError, AttributeError):
            raise self._wrong_api() from None

    def _first_model(self, timeout: float) -> str:
        listing = self._request("/api/tags" if self._is_ollama else "/v1/models", None, timeout)
        try:
            rows, key = (listing["models"], "name") if self._is_ollama else (listing["data"], "id")
            # Ollama lists its cloud's models too, and those would take the notes off this device.
            names = [str(row[key]) for row in rows if not row.get("remote_host")]
        except (LookupError, TypeError, AttributeError):
            raise self._wrong_api() from None
        if not (names := [name for name in names if "embed" not in name]):
            raise _failure(f"{self._url} has no model. Give it one, as with `ollama pull`")
        return names[0]

    def _request(self, path: str, body: object, timeout: float) -> Any:
        """Uses no proxy and follows no redirect, so text goes only where the person agreed."""
        deadline, data = time.monotonic() + timeout, b""
        limits = httpx2.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS))
        method, url = "POST" if body else "GET", self._url + path
        try:
            with httpx2.stream(method, url, json=body, timeout=limits, trust_env=False) as response:
                for piece in response.iter_bytes():
                    if len(data := data + piece) > MAX_REPLY:
                        raise self._bad_answer("far too much")
                    if time.monotonic() > deadline:
                        raise httpx2.ReadTimeout("")
        except httpx2.ReadTimeout as error:
            advice = "Use a smaller one, or raise `llm_timeout`"
            raise _failure(f"The model took over {timeout:g} seconds. {advice}") from error
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            advice = "Start it, or correct `llm_url`"
            raise _failure(
                f"No model's server answers at {self._url} ({error}). {advice}"
            ) from error
        if not response.is_success:
            cause = " ".join(data[:200].decode(errors="replace").split())
            advice = "Check `llm_model` and `llm_api`"
            raise _failure(f"{url} answered {response.status_code}: {cause}. {advice}")
        try:
            return msgspec.json.decode(data)
        except (ValueError, RecursionError):
            raise self._wrong_api() from None

    def _bad_answer(self, what: str) -> LaplasdError:
        return _failure(f"{self.model} answered with {what}. Try again, or set another `llm_model`")

    def _wrong_api(self) -> LaplasdError:
        return _failure(f"{self._url} does not answer as that kind of server. Check `llm_api`")


def _failure(message: str) -> LaplasdError:
    return LaplasdError("unavailable", f"{message} (settings: {locations.device_settings_file()}).")


def _schema(shape: type) -> object:
    """Returns a JSON schema whose root is inline, since not every server follows a reference."""
    definitions = msgspec.json.schema(shape)["$defs"]
    return definitions.pop(shape.__name__) | {"$defs": definitions}
