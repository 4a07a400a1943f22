"""Reads of local bytes that nothing wrote, found with no data."""

import pytest
from sim_kernels import ROW, fifo_kernel, vector_kernel

from ptopy.sim import check

TALL = "!pto.tile_buf<vec, 1024x8xf32>"
SHORT = "!pto.tile_buf<vec, 4x8xf32, valid=?x8>"
FOUR = "!pto.tile_buf<vec, 4x8xf32>"
FAR = "%far = arith.constant 4096 : i64; %c4 = arith.constant 4 : index"
ONE = "%one = arith.constant 1.0 : f32"


def readers(text, **options):
    return [f.places[0]["op"] for f in check(text, **options).findings if f.kind == "unwritten-read"]


def filled_to(rows):
    """Fills some rows of a tile, and reads all four under another name."""
    return f"""{FAR}; {ONE}; %t = pto.alloc_tile addr = %far valid_row = {rows} : {SHORT}
      %u = pto.alloc_tile addr = %far : {FOUR}
      pto.texpands ins(%one : f32) outs(%t : {SHORT}); pto.tneg ins(%u : {FOUR}) outs(%u : {FOUR})"""


def filled_in_a_loop(count):
    return f"""{FAR}; {ONE}; %t = pto.alloc_tile addr = %far : {TALL}; %count = arith.constant {count} : index
      for %i %count; %at = arith.muli %i, %c8 : index
      pto.tsetval ins(%at, %one : index, f32) outs(%t : {TALL}); }}
      %middle = arith.constant 4000 : index; %x = pto.tgetval ins(%t, %middle : {TALL}, index) outs : f32"""


@pytest.mark.parametrize(
    ("steps", "found"),
    [
        ("double a b; store b", ["pto.tadd"]),
        ("load a; double a b; store b", []),
        ("load a; double a b; store c", ["pto.tstore"]),
        ("for %i %n; double a a; }", ["pto.tadd"]),
        ("for %i %c1000; double a a; }", ["pto.tadd"]),
        ("for %i %n; store a; load a; }", ["pto.tstore"]),
        (filled_to("%c3"), ["pto.tneg"]),
        (filled_to("%c4"), []),
    ],
)
def test_a_read_needs_a_write_before_it(steps, found):
    assert readers(vector_kernel(steps)) == found


@pytest.mark.parametrize(
    "steps",
    [
        "for %i %n; load a; }; store a",
        "%k = arith.cmpi eq, %n, %c77 : index; scf.if %k {; load a; }; store a",
        "%nn = arith.muli %n, %n : index; %k = arith.cmpi eq, %nn, "
        "%c77 : index; scf.if %k {; load a; }; store a",
        "%few = arith.minsi %n, %c3 : index; " + filled_to("%few"),
    ],
)
def test_what_a_guess_may_cause_is_reported_only_on_given_inputs(steps):
    assert readers(vector_kernel(steps)) == []
    assert len(readers(vector_kernel(steps), inputs={"n": 0, "m": 0})) == 1


def test_what_follows_a_long_loop_is_judged_on_all_its_trips():
    assert readers(vector_kernel(filled_in_a_loop(400))) == ["pto.tgetval"]
    assert readers(vector_kernel(filled_in_a_loop(1000))) == []


def test_a_caller_that_passes_tiles_may_have_filled_others():
    text = vector_kernel("store given; store a").replace("%m: index", f"%m: index, %given: {ROW}")
    assert readers(text) == []
    assert readers(text.replace("addr = %ata ", "")) == ["pto.tstore"]


def test_code_that_cannot_be_seen_may_have_written_anything():
    kernel = vector_kernel(f"store b; func.call @fill(%a) : ({ROW}) -> (); double a c")
    assert readers(
        kernel.replace("func.func", f"func.func private @fill({ROW})\nfunc.func"), inputs={"n": 0, "m": 0}
    ) == ["pto.tstore"]


@pytest.mark.parametrize("arch", ["a3", "a5"])
@pytest.mark.parametrize("functions", [None, "doubles"])
def test_a_popped_tile_is_filled_by_the_other_core(arch, functions):
    text = fifo_kernel(arch)
    assert readers(text, functions=functions) == []
    assert readers(text.replace("ins(%x, %x", "ins(%x, %y"), functions=functions) == ["pto.tadd"]
