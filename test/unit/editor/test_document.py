"""Diagnostics, hover and definitions. In a text, `‸` is the cursor and `§` each expected definition."""

import re

import pytest
from paths import ROOT

from ptopy.editor import Document, Span, problems

EXAMPLE = (ROOT / "examples/matmul_relu.mlir").read_text()
BREAK = "func.func @broken( {{ ) pto.nonsense }}\n"
RESERVES = '%s = pto.reserve_buffer {name = "n", size = 64, location = <vec>, auto = true} -> i32'
IMPORTS = '%s = pto.import_reserved_buffer {name = "n", peer_func = ‸@peer} -> i32'


def place(text, offset):
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)


def unmarked(marked):
    """The text, the cursor and the definitions."""
    text, places = re.sub("[‸§]", "", marked), {"‸": [], "§": []}
    for count, mark in enumerate(re.finditer("[‸§]", marked)):
        places[mark[0]].append(place(text, mark.start() - count))
    return text, places["‸"][0], places["§"]


def function(head, *body):
    return "\n".join([f"func.func {head} {{", *body, "return", "}\n"])


def child(*functions):
    return f"module {{\n{''.join(functions)}}}\n"


def hover(text, needle):
    return Document(text).hover(*place(text, text.index(needle)))


DEFINITIONS = {
    "argument": function("@f(%a: i32)")
    + function("@g(%b: i32, §%a: i32) attributes {x}", "%c = arith.addi %b, %a‸ : i32"),
    "one of two results": function(
        "@f(%a: i32)", "§%l, %h = arith.mului_extended %a, %a : i32", "%b = arith.addi ‸%l, %h : i32"
    ),
    "sibling regions": function(
        "@f(%n: index)",
        "scf.for %i = %n to %n step %n { }",
        "scf.for §%i = %n to %n step %n { %j = arith.addi ‸%i, %i : index }",
    ),
    "a result named as a value inside its op": function(
        "@f(%n: index)",
        "§%r:2 = scf.for %i = %n to %n step %n iter_args(%q = %n, %r = %n) -> (index, index) {",
        "scf.yield %r, %q : index, index }",
        "%s = arith.addi ‸%r#1, %n : index",
    ),
    "iteration argument": function(
        "@f(%n: index)",
        "%r:2 = scf.for %i = %n to %n step %n iter_args(%q = %n, §%r = %n) -> (index, index) {",
        "scf.yield ‸%r, %q : index, index }",
    ),
    "later label": function("@f(%a: i32)", "cf.br ‸^next(%a : i32)", "§^next(%b: i32):"),
    "block argument": function(
        "@f(%a: i32)", "cf.br ^next(%a : i32)", "^next(§%b: i32):", "%c = arith.addi ‸%b, %a : i32"
    ),
    "later value": function(
        "@f(%a: i32)",
        "cf.br ^b",
        "^a:",
        "%c = arith.addi ‸%d, %a : i32",
        "return",
        "^b:",
        "§%d = arith.addi %a, %a : i32",
        "cf.br ^a",
        "^c:",
    ),
    "type alias": "// !t = i64\n§!t = i32\n" + function("@f(%a: ‸!t)"),
    "attribute alias": function("@f()", "%a = arith.constant 0 : i32 loc(‸#here)")
    + '§#here = loc("a":1:2)\n',
    "callee": child(function("@g()"))
    + child(function("@f()", "call ‸@g() : () -> ()"), function('private §@"g"()')),
    "peer in a sibling": child(function("@f()", IMPORTS)) + child(function("§@peer()", RESERVES)),
    "peer by its logical name": child(function("@f()", IMPORTS))
    + child(function('§@peer_7() attributes {pto.ptodsl.logical_name = "peer"}', RESERVES)),
    "ambiguous peer": child(function("@f()", IMPORTS)) + child(function("§@peer()", RESERVES)) * 2,
    "generic callee": '"func.func"() <{sym_name = §"g", function_type = () -> ()}>'
    + '({ "func.return"() : () -> () }) : () -> ()\n'
    + function("@f()", "call ‸@g() : () -> ()"),
    "undefined": function("@f(%a: i32)") + function("@g()", "%b = arith.addi ‸%a, %a : i32"),
    "another part": "!t = i32\n" + function("@f()") + "// -----\n§!t = i64\n" + function("@f(%a: ‸!t)"),
    "comment": function("@f(%a: i32)", "// ‸%a"),
}


@pytest.mark.parametrize("before", ["", BREAK], ids=["whole", "broken"])
@pytest.mark.parametrize("name", DEFINITIONS)
def test_definitions(name, before):
    text, cursor, expected = unmarked(before + DEFINITIONS[name])
    assert [(span.line, span.column) for span in Document(text).definitions(*cursor)] == expected


@pytest.mark.parametrize(
    "marked",
    [
        child(function("@f()", IMPORTS))
        + child(function("private @peer()", RESERVES))
        + child(function("§@peer()", RESERVES)),
        child("func.func private @g()\n", function("@f()", "call ‸@g() : () -> ()"))
        + child(function("§@g()")),
    ],
    ids=["public peer", "behind a declaration"],
)
def test_a_function_is_found_as_the_compiler_finds_it(marked):
    text, cursor, expected = unmarked(marked)
    assert [(span.line, span.column) for span in Document(text).definitions(*cursor)] == expected


def test_hover_says_what_an_op_does():
    text = hover(EXAMPLE, "pto.tmatmul")
    for fact in (
        "**`pto.tmatmul`**",
        "Pipe: `PIPE_M`",
        "Core: cube",
        "Reads: `%lhs`, `%rhs`",
        "Writes: `%product`",
    ):
        assert fact in text
    assert "Pipe: `PIPE_MTE1`" in hover(EXAMPLE, "pto.tmov")
    assert "function `peer_func` reserves" in hover(EXAMPLE, "pto.import_reserved_buffer")
    assert hover(EXAMPLE, "offsets") is None


def test_hover_gives_the_type_of_a_value_wherever_it_stands():
    assert hover(EXAMPLE, "%row = ") == "```mlir\n%row : index\n```"
    assert hover(EXAMPLE, "%ffts: ") == "```mlir\n%ffts : !pto.ptr<i64, gm>\n```"
    assert hover(EXAMPLE, "%lhs = ") == hover(EXAMPLE, "%lhs, ")
    assert "%lhs : !pto.tile_buf<left, 32x64xf16" in hover(EXAMPLE, "%lhs = ")
    assert hover(EXAMPLE, "!half) outs") == "```mlir\n!half = !pto.tile_buf<vec, 16x64xf32>\n```"


def test_hover_outlives_mistakes():
    unverified = EXAMPLE.replace("ins(%lhs, %rhs : !left, !right)", "ins(%rhs, %lhs : !right, !left)")
    assert Document(unverified).diagnostics()
    assert "Writes: `dst`" in hover(unverified, "pto.tmatmul")
    assert "Writes: `%result`" in hover(unverified, "pto.trelu")
    unparsed = EXAMPLE.replace("pto.tmatmul ins(", "pto.tmatmul ins((")
    assert "Writes: `%rhs`" in hover(unparsed, "pto.tmov")
    assert "Pipe: `PIPE_V`" in hover(unparsed, "pto.trelu")
    assert "%lhs : !pto.tile_buf<left" in hover(unparsed, "%lhs, ")
    assert "%which = arith.index_cast" in hover(unparsed, "%which, ")


def test_every_question_has_an_answer_as_the_text_is_typed():
    for end in range(0, len(EXAMPLE), 397):
        text = EXAMPLE[:end] + EXAMPLE[end + 9 :]
        document = Document(text)
        assert not any("internal error" in problem.message for problem in document.diagnostics())
        for word in re.finditer(r"[%@!]\w+|pto\.\w+", text):
            cursor = place(text, word.start())
            assert document.hover(*cursor) or not document.definitions(*cursor)
    assert Document("").hover(9, 9) is None


def test_each_part_has_its_own_diagnostics_with_notes():
    text = BREAK + "// -----\n" + EXAMPLE + "// -----\n" + DEFINITIONS["ambiguous peer"]
    text, _, peers = unmarked(text)
    first, last = Document("\ufeff" + text.replace("\n", "\r\n")).diagnostics()
    assert (first.severity, first.span) == ("error", Span(1, 21, 22))
    assert "ambiguous peer_func" in last.message
    assert last.span.end_column - last.span.column == len("pto.import_reserved_buffer")
    assert [note.span.line for note in last.notes] == [line for line, _ in peers]


def test_the_pipeline_adds_its_diagnostics():
    assert Document(EXAMPLE).diagnostics() == []
    text = (ROOT / "test/lit/passes/normalize_sections/lost_work_is_warned_of.mlir").read_text()
    expected = re.findall(r"expected-warning.*?{{(.*)}}", text)
    found = [problem.message for problem in Document(text).diagnostics() if problem.severity == "warning"]
    assert expected and all(any(words in message for message in found) for words in expected)


def test_a_fault_of_the_compiler_is_a_diagnostic(monkeypatch):
    monkeypatch.setattr(problems, "run_steps", lambda *_: 1 / 0)
    (problem,) = Document(EXAMPLE).diagnostics()
    assert "internal error: ZeroDivisionError" in problem.message
