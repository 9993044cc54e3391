"""Serves the Language Server Protocol on standard input and output, by calling the operations."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import TYPE_CHECKING, Any

from lsprotocol import types as lsp
from pygls import uris
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from laplasd import __version__
from laplasd.device import registry
from laplasd.errors import LaplasdError
from laplasd.system import waits
from laplasd.system.locations import real_path

if TYPE_CHECKING:
    from laplasd.serve.client import Ask

Json = dict[str, Any]

DIAGNOSTICS_DELAY = 0.2  # seconds without a keystroke before diagnostics are asked for
REPEAT_MESSAGE_AFTER = 600.0

_KINDS = {
    "entity": lsp.CompletionItemKind.Reference,
    "heading": lsp.CompletionItemKind.Text,
    "key": lsp.CompletionItemKind.Property,
    "role": lsp.CompletionItemKind.Keyword,
}
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&!$]")
_HOVER_PARTS = {
    "superseded_by": "This has been replaced",
    "why": "Why",
    "contradictions": "Contradictions",
    "open": "Still open",
}


class Bridge:
    """Translates an editor's requests into operations, and their answers back."""

    def __init__(self, ask: "Ask", vault: str | None) -> None:
        self._ask, self._vault = ask, vault
        self._server = server = LanguageServer("laplasd", __version__)
        self._one_at_a_time = asyncio.Lock()  # with no daemon, each call takes the vault's lock
        self._edits = 0
        self._quiet_until: dict[str, float] = {}
        completing = lsp.CompletionOptions(trigger_characters=["[", "#", ">", "("])
        for method, handler, options in (
            (lsp.TEXT_DOCUMENT_DID_OPEN, self._check, None),
            (lsp.TEXT_DOCUMENT_DID_CHANGE, self._check, None),
            (lsp.TEXT_DOCUMENT_DID_SAVE, self._check, None),
            (lsp.TEXT_DOCUMENT_DID_CLOSE, self._close, None),
            (lsp.TEXT_DOCUMENT_COMPLETION, self._complete, completing),
            (lsp.TEXT_DOCUMENT_DEFINITION, self._definition, None),
            (lsp.TEXT_DOCUMENT_REFERENCES, self._references, None),
            (lsp.TEXT_DOCUMENT_HOVER, self._hover, None),
            (lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL, self._symbols, None),
            (lsp.WORKSPACE_SYMBOL, self._workspace_symbols, None),
        ):
            server.feature(method, options)(_as_feature(handler))

    def serve(self) -> None:
        self._server.start_io()

    def _root(self, uri: str | None) -> str:
        """Returns the named vault, else the one around the file, else the editor's folder."""
        near = real_path(uris.to_fs_path(uri) or "") if uri else None
        around = None if self._vault or not near else registry.vault_around(near)
        folder = self._server.workspace.root_path
        return around or registry.choose_vault(
            self._vault or (folder and (registry.vault_around(folder) or folder))
        )

    async def _call(self, root: str, name: str, given: Json) -> Json:
        loop = asyncio.get_running_loop()

        def tell(waiting: str) -> None:
            loop.call_soon_threadsafe(self._show, waiting.partition(":")[0])

        async with self._one_at_a_time:
            waits.listeners.append(tell)
            try:
                return await asyncio.to_thread(self._ask, root, name, given | {"fresh": True})
            finally:
                waits.listeners.remove(tell)

    def _show(self, text: str) -> None:
        """Shows a message in the editor, unless it was shown a moment ago."""
        if time.monotonic() >= self._quiet_until.get(text, 0):
            self._quiet_until[text] = time.monotonic() + REPEAT_MESSAGE_AFTER
            message = lsp.ShowMessageParams(lsp.MessageType.Warning, f"laplasd: {text}")
            self._server.window_show_message(message)

    async def _about(self, uri: str, name: str, **given: object) -> Json:
        """Calls an operation on a file, with all unsaved texts. One outside the vault gives {}."""
        root = self._root(uri)
        if not (path := _inside(root, uri)):
            return {}
        documents = self._server.workspace.text_documents.values()
        unsaved = {at: each.source for each in documents if (at := _inside(root, each.uri))}
        return await self._call(root, name, {"path": path, "unsaved": unsaved, **given})

    async def _at(self, params: Any, name: str, **given: object) -> Json:
        """Calls an operation on a position, whose column it converts to code points."""
        uri, position = params.text_document.uri, params.position
        column = len(self._split(uri, position)[0])
        return await self._about(uri, name, line=position.line + 1, column=column, **given)

    def _split(self, uri: str, position: lsp.Position) -> tuple[str, str]:
        """Returns the text of a line before a position, and after it."""
        text, codec = self._line(uri, position.line), self._server.workspace.position_codec
        found = codec.position_from_client_units([text], lsp.Position(0, position.character))
        return text[: found.character], text[found.character :]

    def _line(self, uri: str, number: int) -> str:
        text = self._server.workspace.get_text_document(uri).source
        lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        return "".join(lines[number : number + 1])

    def _range(self, line: int, before: str = "", text: str = "") -> lsp.Range:
        units = self._server.workspace.position_codec.client_num_units
        start = units(before)
        return lsp.Range(lsp.Position(line - 1, start), lsp.Position(line - 1, start + units(text)))

    def _location(self, root: str, at: Json) -> lsp.Location:
        where = self._range(at["line"], at.get("before", ""), at.get("text", ""))
        return lsp.Location(uris.from_fs_path(f"{root}/{at['path']}") or "", where)

    async def _check(self, _: object) -> None:
        """Publishes every open file's problems, since an edit can mend another file's link."""
        edit = self._edits = self._edits + 1
        await asyncio.sleep(DIAGNOSTICS_DELAY)
        try:
            for uri in reversed(list(self._server.workspace.text_documents)):
                if edit != self._edits:
                    return
                problems = (await self._about(uri, "outline")).get("problems", ())
                if edit == self._edits:
                    self._publish(uri, [self._diagnostic(uri, each) for each in problems])
        except LaplasdError as failure:
            self._show(str(failure))

    async def _close(self, params: lsp.DidCloseTextDocumentParams) -> None:
        self._publish(params.text_document.uri, [])
        await self._check(params)

    def _publish(self, uri: str, found: list[lsp.Diagnostic]) -> None:
        self._server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, found))

    def _diagnostic(self, uri: str, problem: Json) -> lsp.Diagnostic:
        return lsp.Diagnostic(
            self._range(problem["line"], text=self._line(uri, problem["line"] - 1)),
            problem["message"],
            lsp.DiagnosticSeverity.Warning,
            problem["code"],
            source="laplasd",
        )

    async def _complete(self, params: lsp.CompletionParams) -> lsp.CompletionList:
        answer, end = await self._at(params, "suggest"), params.position
        typed = self._server.workspace.position_codec.client_num_units(answer.get("typed", ""))
        start = lsp.Position(end.line, end.character - typed)
        rest = self._split(params.text_document.uri, end)[1]
        items = []
        for place, each in enumerate(answer.get("items", ())):
            closer = "" if rest.startswith(each["closer"]) else each["closer"]
            gap = " " if closer and closer != "]]" else ""
            items.append(
                lsp.CompletionItem(
                    each["text"],
                    kind=_KINDS[each["kind"]],
                    detail=each["detail"],
                    sort_text=f"{place:05}",
                    text_edit=lsp.TextEdit(lsp.Range(start, end), each["text"] + closer + gap),
                )
            )
        return lsp.CompletionList(is_incomplete=True, items=items)

    async def _definition(self, params: lsp.DefinitionParams) -> lsp.Location | None:
        place = (await self._at(params, "inspect")).get("definition")
        return self._location(self._root(params.text_document.uri), place) if place else None

    async def _references(self, params: lsp.ReferenceParams) -> list[lsp.Location]:
        answer = await self._at(params, "inspect", with_references=True)
        root = self._root(params.text_document.uri)
        return [self._location(root, place) for place in answer.get("references", ())]

    async def _hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        answer = await self._at(params, "inspect")
        link, panel = answer.get("link"), answer.get("panel")
        if not panel:
            return None
        root = self._root(params.text_document.uri)
        trail = await self._call(root, "trail", {"subject": panel["entity"]["id"]})
        if not (link or trail["stands"] or _has_reason(panel)):
            return None
        where = link and self._range(link["line"], link["before"], link["text"])
        text = as_markdown(panel, trail)
        return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, text), where)

    async def _symbols(self, params: lsp.DocumentSymbolParams) -> list[lsp.SymbolInformation]:
        uri = params.text_document.uri
        return [
            lsp.SymbolInformation(
                location=lsp.Location(uri, self._range(each["line"])),
                name=each["name"],
                kind=lsp.SymbolKind.String if each["level"] else lsp.SymbolKind.Object,
            )
            for each in (await self._about(uri, "outline")).get("symbols", ())
        ]

    async def _workspace_symbols(
        self, params: lsp.WorkspaceSymbolParams
    ) -> list[lsp.SymbolInformation]:
        root = self._root(next(iter(self._server.workspace.text_documents), None))
        return [
            lsp.SymbolInformation(
                location=self._location(root, {"path": hit["found_in"], "line": hit["line"]}),
                name=hit["label"],
                kind=lsp.SymbolKind.File if hit["path"] else lsp.SymbolKind.Object,
            )
            for hit in (await self._call(root, "find", {"query": params.query, "k": 50}))["cards"]
        ]


def _as_feature(handler: Callable[[Any], Awaitable[object]]) -> Callable[[Any], Awaitable[object]]:
    """Wraps a handler so that our errors reach the editor as failed requests."""

    async def feature(params: Any) -> object:
        try:
            return await handler(params)
        except LaplasdError as failure:
            raise JsonRpcException(str(failure), lsp.LSPErrorCodes.RequestFailed) from failure

    return feature


def _inside(root: str, uri: str) -> str | None:
    file = real_path(uris.to_fs_path(uri) or "/")
    return file.removeprefix(f"{root}/") if file.startswith(f"{root}/") else None


def as_markdown(panel: Json, trail: Json) -> str:
    """Renders a panel and its trail for a hover. Notes are escaped, so that they stay text."""
    entity = panel["entity"]
    marks = dict.fromkeys((entity["type"], entity["status"], entity["date"], *entity["flags"]))
    about = ", ".join(filter(None, marks))
    parts = [f"**{_text(entity['title'])}** {_text(about)}".strip()]
    steps = trail["trail"]
    parts += (f"Decided: **{_text(s['gist'])}**" for s in steps if s["key"] == trail["stands"])
    parts += map(_text, trail["notices"] if steps or not _has_reason(panel) else ())
    parts.append("\n".join(_step(each, each["key"] in trail["reversed"]) for each in steps))
    told = {(s["path"], n) for s in steps for n in range(s["line"], s["end_line"] + 1)}
    parts += (f"> {_passage(r)}" for r in panel["reasons"] if (r["path"], r["line"]) not in told)
    for key, title in _HOVER_PARTS.items():
        if panel[key]["rows"]:
            parts += (f"{title}:", "\n".join(_rows(panel[key])))
    return "\n\n".join(filter(None, parts))


def _step(step: Json, is_reversed: bool) -> str:
    """A stated role is bold, and one that was read from the words is in italics."""
    emphasis = "**" if step["stated"] else "*"
    role = step["role"] and f"{emphasis}{step['role']}{emphasis}"
    about = " ".join(filter(None, (step["date"] or "undated", role, "(reversed)" * is_reversed)))
    return f"- {about}: {_passage(step | {'text': step['gist']})}"


def _has_reason(panel: Json) -> bool:
    return bool(panel["why"]["rows"] or panel["reasons"])


def _passage(passage: Json) -> str:
    return _text(f"{passage['text']} ({passage['path']}:{passage['line']})")


def _rows(listed: Json) -> Iterator[str]:
    for row in listed["rows"]:
        key = f"*{_text(row['key'])}* " if row["key"] else ""
        flags = f" ({', '.join(row['flags'])})" if row["flags"] else ""
        sentence = f": {_text(row['sentence']['text'])}" if row["sentence"] else ""
        yield f"{'  ' * (row['depth'] - 1)}- {key}**{_text(row['label'])}**{flags}{sentence}"
        yield from (f"{'  ' * row['depth']}> {_passage(each)}" for each in row["reasons"])
    if listed["more"]:
        yield "- …"


def _text(words: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(words.split()))
