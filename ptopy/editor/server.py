"""The Language Server Protocol around `Document`."""

import asyncio
import re
import time
from typing import BinaryIO

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.workspace import PositionCodec, ServerTextPosition

from ptopy import __version__
from ptopy.driver.plugins import Plugins
from ptopy.editor.document import Document
from ptopy.editor.problems import Problem, Span
from ptopy.plugin.loader import load

_PAUSE = 0.1  # seconds without a key before the text is checked
_PATIENCE = 0.5  # seconds before what is known so far is shown
_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


class _OpenFile:
    """A document, with positions as the client counts them."""

    def __init__(self, uri: str, text: str, codec: PositionCodec, document: Document) -> None:
        self.uri, self._codec, self.document = uri, codec, document
        self._lines = re.split(r"\r\n|\r|\n", text)  # pygls would also end a line at a form feed
        self.checking: asyncio.Task[None] | None = None

    def place(self, position: types.Position) -> tuple[int, int]:
        found = self._codec.position_from_client_units(self._lines, position)
        return position.line + 1, found.character + 1

    def location(self, span: Span) -> types.Location:
        start, end = (
            self._codec.position_to_client_units(self._lines, ServerTextPosition(span.line - 1, column - 1))
            for column in (span.column, span.end_column)
        )
        return types.Location(self.uri, types.Range(start, end))

    def diagnostic(self, problem: Problem) -> types.Diagnostic:
        return types.Diagnostic(
            self.location(problem.span).range,
            problem.message,
            _SEVERITIES.get(problem.severity, types.DiagnosticSeverity.Information),
            source="ptopy",
            related_information=[
                types.DiagnosticRelatedInformation(self.location(note.span), note.message)
                for note in problem.notes
            ],
        )


class _Server(LanguageServer):
    """pygls answers a request whose handler raises with an error, and goes on."""

    def __init__(self, arch: str | None, plugins: Plugins) -> None:
        # Whole texts, as pygls applies an edit by its own idea of a line.
        super().__init__("ptopy", __version__, types.TextDocumentSyncKind.Full)
        self.arch = arch
        self.plugins = list(map(load, plugins))  # once, as their files may be edited meanwhile
        self.files: dict[str, _OpenFile] = {}
        self.was_shut_down = False

    def forget(self, uri: str) -> None:
        if (file := self.files.pop(uri, None)) and file.checking:
            file.checking.cancel()

    def publish(self, file: _OpenFile, version: int, problems: list[Problem]) -> None:
        found = list(map(file.diagnostic, problems))
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(file.uri, found, version))

    async def check(self, file: _OpenFile, version: int) -> None:
        """Requests are answered between passes, and a newer text ends it there."""
        await asyncio.sleep(_PAUSE)
        due, problems = time.monotonic() + _PATIENCE, list[Problem]()
        for step, problems in enumerate(file.document._diagnose()):
            if step and time.monotonic() > due:
                self.publish(file, version, problems)
                due = time.monotonic() + _PATIENCE
            await asyncio.sleep(0)
        self.publish(file, version, problems)


def _changed(
    ls: _Server, params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams
) -> None:
    uri = params.text_document.uri
    ls.forget(uri)
    text = ls.workspace.get_text_document(uri)
    document = Document(text.source, name=uri, arch=ls.arch, plugins=ls.plugins)
    file = ls.files[uri] = _OpenFile(uri, text.source, text.position_codec, document)
    file.checking = asyncio.create_task(ls.check(file, params.text_document.version))


def _closed(ls: _Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.forget(params.text_document.uri)
    ls.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))


def _hover(ls: _Server, params: types.HoverParams) -> types.Hover | None:
    file = ls.files.get(params.text_document.uri)
    text = file.document.hover(*file.place(params.position)) if file else None
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text)) if text else None


def _definition(ls: _Server, params: types.DefinitionParams) -> list[types.Location]:
    file = ls.files.get(params.text_document.uri)
    return list(map(file.location, file.document.definitions(*file.place(params.position)))) if file else []


def _shut_down(ls: _Server, params: None) -> None:
    ls.was_shut_down = True
    for uri in list(ls.files):
        ls.forget(uri)


def serve(requests: BinaryIO, replies: BinaryIO, *, arch: str | None = None, plugins: Plugins = ()) -> int:
    """Serve one client until it leaves. The status is the protocol's: 0 if it asked for a shutdown first."""
    server = _Server(arch, plugins)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(_changed)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_changed)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(types.TEXT_DOCUMENT_DEFINITION)(_definition)
    server.feature(types.SHUTDOWN)(_shut_down)
    server.start_io(requests, replies)
    return int(not server.was_shut_down)
