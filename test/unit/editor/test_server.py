"""`ptopy lsp` as an editor meets it: pygls's client on the standard streams of a real process."""

import asyncio
import os
import sys

import pytest
from lsprotocol import types
from paths import ROOT
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient

URI = "file:///kernel%20one.mlir"
FILE = types.TextDocumentIdentifier(URI)
EXAMPLE = (ROOT / "examples/matmul_relu.mlir").read_text()
ASTRAL = 'func.func @f() attributes {a = "😀😀"} { %a = arith.constant 0 : i8 %b = arith.ori %a, %c : i8 }'


class Editor(LanguageClient):
    def __init__(self):
        super().__init__("test", "1")
        self.published, self.number, self.status = asyncio.Queue(), 0, None
        self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda params: self.published.put_nowait(params)
        )

    async def server_exit(self, server):
        self.status = server.returncode

    def type(self, text):
        self.number += 1
        if self.number == 1:
            item = types.TextDocumentItem(URI, "mlir", 1, text)
            self.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            version = types.VersionedTextDocumentIdentifier(version=self.number, uri=URI)
            whole = types.TextDocumentContentChangeWholeDocument(text)
            self.text_document_did_change(types.DidChangeTextDocumentParams(version, [whole]))

    async def diagnostics(self):
        while (found := await self.published.get()).version != self.number:
            pass
        return list(found.diagnostics)

    async def hover(self, line, character):
        found = await self.text_document_hover_async(types.HoverParams(FILE, types.Position(line, character)))
        return found and found.contents.value

    async def definitions(self, line, character):
        params = types.DefinitionParams(FILE, types.Position(line, character))
        return [stretch(each.range) for each in await self.text_document_definition_async(params)]


def stretch(range_):
    return range_.start.line, range_.start.character, range_.end.character


def run(steps, *flags, encodings=None):
    async def session():
        editor = Editor()
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        await editor.start_io(sys.executable, "-m", "ptopy", "lsp", *map(str, flags), env=environment)
        try:
            general = types.GeneralClientCapabilities(position_encodings=encodings)
            await editor.initialize_async(types.InitializeParams(types.ClientCapabilities(general=general)))
            editor.initialized(types.InitializedParams())
            await asyncio.wait_for(steps(editor), 120)
        finally:
            await editor.shutdown_async(None)
            editor.exit(None)
            await editor.stop()
        assert editor.status == 0

    asyncio.run(session())


def test_diagnostics_follow_the_text_and_names_lead_to_their_definitions():
    async def steps(editor):
        lines = EXAMPLE.split("\n")
        row = next(index for index, line in enumerate(lines) if "peer_func" in line)
        peer = next(index for index, line in enumerate(lines) if "private @activate" in line)
        editor.type("func.")
        editor.type(EXAMPLE.replace('"products", peer', '"other", peer').replace("\n", "\r\n"))
        (problem,) = await editor.diagnostics()
        assert (problem.severity, stretch(problem.range)) == (types.DiagnosticSeverity.Error, (row, 11, 37))
        (note,) = problem.related_information
        assert (note.message, note.location.uri, note.location.range.start.line) == (
            "the peer is here",
            URI,
            peer,
        )
        assert await editor.definitions(row, lines[row].index("@")) == [(peer, 18, 27)]

        editor.type(EXAMPLE)
        assert await editor.diagnostics() == []
        assert "pto.import_reserved_buffer" in await editor.hover(row, 12)
        assert await editor.hover(999, 999) is None

        editor.type("nonsense")
        assert await editor.diagnostics()
        editor.text_document_did_close(types.DidCloseTextDocumentParams(FILE))
        assert not (await editor.published.get()).diagnostics
        assert await editor.definitions(0, 0) == []

    run(steps, "--stdio")


@pytest.mark.parametrize(("encodings", "more"), [(None, 2), (["utf-8"], 6), (["utf-32"], 0)])
def test_columns_are_counted_as_the_client_counts_them(encodings, more):
    async def steps(editor):
        editor.type(f"// a form feed \f and \u2028 end no line\n{ASTRAL}")
        (problem,) = await editor.diagnostics()
        missing, use, definition = (ASTRAL.index(each) + more for each in ("%c", "%a,", "%a ="))
        assert stretch(problem.range) == (1, missing, missing + 2)
        assert await editor.definitions(1, use) == [(1, definition, definition + 2)]

    run(steps, encodings=encodings)


FAULTY_PLUGIN = """from ptopy.plugin import CustomTileOp, Pass
from xdsl.irdl import irdl_op_definition

print("a plugin may print")

class Faulty(Pass):
    name, before = "faulty", "pto-check-level"
    def run(self, module, ctx):
        print("here too", 1 / 0)

@irdl_op_definition
class FaultyOp(CustomTileOp):
    name, SYNTAX = "demo.faulty", "attr-dict"
    def pipe(self, arch):
        return print("and here") or 1 / 0
"""


def test_the_server_outlives_faults_and_prints(tmp_path):
    async def steps(editor):
        (tmp_path / "plugin.py").write_text("half an edit")
        editor.type("func.func @f(%a: i32) {\ndemo.faulty\nreturn }")
        (problem,) = await editor.diagnostics()
        assert "plugin.py:9: the plugin raised ZeroDivisionError" in problem.message
        with pytest.raises(JsonRpcException, match="ZeroDivisionError"):
            await editor.hover(1, 0)
        assert "%a : i32" in await editor.hover(0, 13)

    (tmp_path / "plugin.py").write_text(FAULTY_PLUGIN)
    run(steps, "--load-plugin", tmp_path / "plugin.py")


def test_the_ops_of_a_plugin_are_known():
    async def steps(editor):
        editor.type(
            "!t = !pto.tile_buf<vec, 8x8xf32>\nfunc.func @f(%a: !t, %b: !t) {\n"
            "demo.tmuladd ins(%a, %a, %a : !t, !t, !t) outs(%b : !t)\nreturn }"
        )
        assert await editor.diagnostics() == []
        assert "Writes: `%b`" in await editor.hover(2, 0)

    run(steps, "--load-plugin", ROOT / "examples/plugin/fuse.py")
