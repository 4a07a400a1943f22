"""The statement and type caches change nothing but speed."""

import random

import pytest
from paths import ROOT

from ptopy.diagnostics import CompileError, Source
from ptopy.dialects.utils.locations import place_of
from ptopy.dialects.utils.traversal import walk
from ptopy.syntax import parse_source, print_ir
from ptopy.syntax.usual_tiles import usual_tile
from ptopy.target import A3, A5

FILES = sorted([*(ROOT / "test/lit").rglob("*.mlir"), *(ROOT / "examples").rglob("*.mlir")])


def outcome(text, cached, arch=None):
    try:
        module = parse_source(Source(text), arch, cached=cached)
    except CompileError as problem:
        return str(problem)
    places = [(str(place_of(op)), [result.name_hint for result in op.results]) for op in walk(module)]
    return print_ir(module, generic=True, locations=True), places


def test_every_lit_input_reads_the_same_with_cold_warm_and_no_caches():
    assert FILES
    for path in FILES:
        for part in path.read_text().split("// -----"):
            plain = outcome(part, cached=False)
            assert outcome(part, cached=True) == plain, path
            assert outcome(part, cached=True) == plain, path


def function(body):
    return f"func.func @f(%a: i32, %b: i32, %p: !pto.ptr<i32>, %i: index) {{\n{body}\nreturn\n}}"


@pytest.mark.parametrize(
    "body",
    [
        "%x = arith.subi %a, %a : i32\n%y = arith.subi %b, %x : i32",
        "pto.store_scalar %a, %p[%i] : !pto.ptr<i32>, i32\npto.store_scalar %b, %p[%i] : !pto.ptr<i32>, i32",
        "pto.barrier <PIPE_V>\npto.barrier <PIPE_V>\n  {continued}",
        'pto.barrier <PIPE_V>\npto.barrier <PIPE_V>\n  loc("next line")',
        'pto.barrier <PIPE_V> {note = "%a"}\npto.barrier <PIPE_V> {note = "%b"}',
        'pto.barrier <PIPE_V> {note = "x loc(#y)"}\npto.barrier <PIPE_V> {note = "x loc(#y)"}',
        "pto.barrier <PIPE_V> pto.barrier <PIPE_M>\npto.barrier <PIPE_V> pto.barrier <PIPE_M>",
        "%x = arith.addi %a, %b : i32 // %a\n%y = arith.addi %b, %a : i32 // %z",
        '%x = arith.addi %a, %b : i32 loc("n")\n%y = arith.addi %a, %b : i32 loc("n")',
        "%x:2 = arith.mulsi_extended %a, %b : i32\n" + "arith.addi %x#1, %a : i32\n" * 2,
        "%l, %h = arith.mulsi_extended %a, %b : i32\n%m, %m = arith.mulsi_extended %a, %b : i32",
        "arith.addi %a, %b : i32\narith.addi %b, %a : i32",
        *(f"%x = arith.constant {n} : i32" for n in ("-0", "007", "-999999999", "4294967295", "4294967296")),
        *(f"%x = arith.constant {10**n - 1} : {type_}" for n in (18, 19, 20) for type_ in ("index", "i64")),
        'scf.for %j = %i to %i step %i {\n} {note, operandSegmentSizes = 1} loc("x")',
        "scf.for %a = %i to %i step %i {\n}",
        "scf.for %j = %a to %i step %i {\n}",
        "%r = scf.for %j = %i to %i step %i {\nscf.yield %j : index\n}",
        "%q = arith.cmpi eq, %a, %b : i32\nscf.if %q {\n} else {\nreturn\n} {note}",
        "scf.if %a {\n}",
        "%x = arith.constant 1 : index\n%x = arith.constant 2 : index",
        "%y = arith.addi %x, %x : i32\n%x = arith.addi %a, %a : i32",
        "module {\n%x = arith.addi %a, %a : i32\n}",
        "cf.br ^end\n^dead:\n%x = arith.addi %a, %a : i32\ncf.br ^end\n^end:\n%y = arith.addi %x, %x : i32",
    ],
)
def test_lines_that_only_look_alike_are_not_confused(body):
    plain = outcome(function(body), cached=False)
    assert [outcome(function(body), cached=True) for _ in range(2)] == [plain, plain]


@pytest.mark.parametrize("arch", [A3, A5])
def test_the_usual_spelling_of_a_tile_reads_the_same_by_pattern(arch):
    choose = random.Random(0).choice
    for _ in range(200):
        text = (
            f"!pto.tile_buf<loc={choose('vec mat left right acc'.split())}, "
            f"dtype={choose('f16 bf16 f32 i8 ui8 i16 ui16 i32 ui32'.split())}, "
            f"rows={choose([1, 16, 999999999])}, cols=32, v_row={choose('?17')}, v_col={choose('?17')}, "
            f"blayout={choose(['row_major', 'col_major'])}, slayout={choose(['none_box', 'col_major'])}, "
            f"fractal={choose([512, 1024])}, pad={choose('0123')}>"
        )
        module = parse_source(Source(f"func.func private @f({text})"), arch.name, cached=False)
        assert [usual_tile(text, arch)] == list(module.body.block.first_op.function_type.inputs)


def test_an_alias_does_not_leak_into_the_next_file():
    for type_ in ("i32", "i64"):
        text = f"!t = {type_}\nfunc.func @f() {{\n%x = arith.constant 1 : !t\nreturn\n}}"
        assert f"() -> {type_}" in outcome(text, cached=True)[0]


def test_an_alias_of_an_array_is_not_taken_for_a_location():
    for size in (4, 64):
        body = "%x = pto.declare_local_array -> !t\nreturn"
        text = f"!t = !pto.local_array<{size}xf32>\nfunc.func @f() {{\n{body}\n}}"
        assert f"local_array<{size}xf32>" in outcome(text, cached=True)[0]


def test_a_line_that_passed_in_one_child_is_checked_again_in_the_next():
    tile = "!pto.tile_buf<vec, 16x32xi8>"
    add = f"pto.tadd ins(%t, %t : {tile}, {tile}) outs(%t : {tile})"
    child = f"func.func @f(%t: {tile}) {{\n{add}\nreturn\n}}"
    text = f'module attributes {{pto.target_arch = "a5"}} {{\n{child}\n}}\nmodule {{\n{child}\n}}'
    assert "'pto.tadd' op" in outcome(text, True, "a3")


def test_a_line_that_passed_on_one_target_is_checked_again_on_the_other():
    tile = "!pto.tile_buf<vec, 8x32xi8>"
    add = f"pto.tadd ins(%t, %t : {tile}, {tile}) outs(%t : {tile})"
    text = f"func.func @f(%t: {tile}) {{\n{add}\nreturn\n}}"
    assert not isinstance(outcome(text, True, "a5"), str)
    assert "'pto.tadd' op" in outcome(text, True, "a3")
    assert "'pto.tadd' op" in outcome(text, True, "a3")


def test_a_cached_terminator_may_have_its_operands_on_the_next_line():
    outcome("func.func @f() {\n  return\n}\n", cached=True)
    text = "func.func @f(%x: i32) -> i32 {\n  return\n  %x : i32\n}\n"
    assert outcome(text, cached=True) == outcome(text, cached=False)
    assert "return %arg0 : i32" in print_ir(parse_source(Source(text)))


def test_a_dictionary_is_cached_only_where_its_text_says_it_all():
    for alias, dictionary, printed in [
        ("#n = 1 : i32\n", "{a = #n}", "{a = 1 : i32}"),
        ("#n = 2 : i32\n", "{a = #n}", "{a = 2 : i32}"),
        ("", '{a = "}x"}', '{a = "}x"}'),
        ("", '{a = "}y"}', '{a = "}y"}'),
        ("", "{a = {b}, c}", "{a = {b}, c}"),
        ("", "{a = {b}, d}", "{a = {b}, d}"),
    ]:
        assert printed in print_ir(parse_source(Source(f"{alias}module attributes {dictionary} {{\n}}\n")))
