"""Kernels that tempt the prover to a wrong `proved`, or to a crash. The checker is the ground truth."""

import random
import re

import pytest
from xdsl.dialects.arith import ConstantOp

import ptopy
from ptopy.prover.scalars import computed, range_of
from ptopy.prover.solver import Solver
from ptopy.prover.terms import Variable, substituted, term
from ptopy.sim.meanings import meaning_of
from ptopy.sim.ops.arith import dtype
from ptopy.sim.processor import UnfitValues

TYPES = {
    "row": "!pto.tile_buf<vec, 1x64xf32>",
    "short": "!pto.tile_buf<vec, 1x8xf32>",
    "long": "!pto.tile_buf<vec, 1x8192xf32>",
    "cut": "!pto.tile_buf<vec, 1x8192xf32, valid=1x?>",
    "grid": "!pto.tile_buf<vec, 4x64xf32>",
    "strip": "!pto.tile_buf<vec, 4x8xf32>",
    "pair": "!pto.tile_buf<vec, 2x64xf32>",
    "ints": "!pto.tile_buf<vec, 1x64xi32, valid=1x8>",
    "picks": "!pto.tile_buf<vec, 1x8xi32>",
    "view": "!pto.tensor_view<?x?xf32>",
    "part": "!pto.partition_tensor_view<?x?xf32>",
    "eight": "!pto.partition_tensor_view<1x8xf32>",
}


def kernel(body, parameters="%n: index, %m: index"):
    """`%c8` is that index, `%at8` that address, and `!row` one of `TYPES`."""
    names = dict.fromkeys(re.findall(r"%(c|at)(\d+)\b", body))
    lines = [f"%{k}{n} = arith.constant {n} : {'index' if k == 'c' else 'i64'}" for k, n in names]
    aliases = [f"!{name} = {type_}" for name, type_ in TYPES.items()]
    kind = "attributes {pto.kernel_kind = #pto.kernel_kind<vector>}"
    head = f"func.func @k(%p: !pto.ptr<f32>, {parameters}) {kind} {{"
    one = "%one = arith.constant 1.0 : f32"
    return "\n".join([*aliases, head, one, *lines, body, "pto.barrier <PIPE_ALL>", "return", "}"])


def load_at(address):
    """An unfinished write of 32 bytes of vec, on MTE2."""
    return f"""
    %rival = pto.alloc_tile addr = %at{address} : !short
    %source = pto.make_tensor_view %p, shape = [%c1, %c8], strides = [%c8, %c1] : !view
    %window = pto.partition_view %source, offsets = [%c0, %c0], sizes = [%c1, %c8] : !view -> !eight
    pto.tload ins(%window : !eight) outs(%rival : !short)"""


RACES = {
    "a long tile with a dynamic valid shape": (
        kernel(f"""{load_at(32000)}
        %t = pto.alloc_tile addr = %at0 valid_col = %n : !cut
        pto.texpands ins(%one : f32) outs(%t : !cut)"""),
        {"n": 8192},
    ),
    "a long load from a dynamic view": (
        kernel("""%t = pto.alloc_tile addr = %at0 : !long
        %u = pto.alloc_tile addr = %at32000 : !short
        %v = pto.make_tensor_view %p, shape = [%c1, %n], strides = [%n, %c1] : !view
        %w = pto.partition_view %v, offsets = [%c0, %c0], sizes = [%c1, %n] : !view -> !part
        pto.tload ins(%w : !part) outs(%t : !long)
        pto.texpands ins(%one : f32) outs(%u : !short)"""),
        {"n": 8192},
    ),
    "an element between the rows of a subview": (
        kernel(f"""{load_at(64)}
        %t = pto.alloc_tile addr = %at0 : !grid
        %s = pto.subview %t[%c0, %c0] sizes [4, 8] : !grid -> !strip
        %k = arith.remui %n, %c32 : index
        pto.tsetval ins(%k, %one : index, f32) outs(%s : !strip)"""),
        {"n": 16},
    ),
    "an element that a loop takes beyond its tile": (
        kernel(f"""{load_at(256)}
        %t = pto.alloc_tile addr = %at0 : !row
        scf.for %i = %c0 to %c65 step %c1 {{
          pto.tsetval ins(%i, %one : index, f32) outs(%t : !row)
        }}"""),
        {},
    ),
    "a subview that a loop takes beyond its source": (
        kernel(f"""{load_at(1024)}
        %t = pto.alloc_tile addr = %at0 : !grid
        scf.for %i = %c0 to %c4 step %c1 {{
          %s = pto.subview %t[%i, %c0] sizes [2, 64] : !grid -> !pair
          pto.texpands ins(%one : f32) outs(%s : !pair)
          pto.barrier <PIPE_V>
        }}"""),
        {},
    ),
    "a lowered subview that a loop takes beyond its source": (
        kernel(f"""{load_at(1024)}
        %t = pto.alloc_tile addr = %at0 : !grid
        scf.for %i = %at0 to %at1280 step %at256 : i64 {{
          %at = arith.addi %at0, %i : i64
          %s = pto.alloc_tile addr = %at {{pto.view_semantics = "subview"}} : !row
          pto.texpands ins(%one : f32) outs(%s : !row)
        }}"""),
        {},
    ),
    "a diagonal of the element's type, on a5": (
        kernel(
            f"""{load_at(128)}
            %t = pto.alloc_tile addr = %at0 : !ints
            pto.ttri ins(%d {{upperOrLower = 0 : i32}} : i32) outs(%t : !ints)""",
            "%d: i32",
        ),
        {"d": 40},
    ),
    "a division that has no barrier when it is in place": (
        kernel("""%x = pto.alloc_tile addr = %at0 : !row
        %z = pto.alloc_tile addr = %at1024 : !row
        %same = arith.cmpi eq, %n, %c7 : index
        %at = arith.select %same, %at0, %at512 : i64
        %y = pto.alloc_tile addr = %at : !row
        pto.texpands ins(%one : f32) outs(%z : !row)
        pto.tdivs ins(%x, %one : !row, f32) outs(%y : !row)
        pto.texp ins(%z : !row) outs(%z : !row)"""),
        {"n": 7},
    ),
    "a table that is read as if it were dense": (
        kernel("""%d = pto.alloc_tile addr = %at0 : !short
        %i = pto.alloc_tile addr = %at256 : !picks
        %u = pto.alloc_tile addr = %at512 : !short
        %stride = arith.maxsi %n, %c64 : index
        %v = pto.make_tensor_view %p, shape = [%c4, %c64], strides = [%stride, %c1] : !view
        %gap = pto.partition_view %v, offsets = [%c0, %c8], sizes = [%c1, %c8] : !view -> !eight
        %cols = arith.minui %m, %c8 : index
        %table = pto.partition_view %v, offsets = [%c0, %c0], sizes = [%c4, %cols] : !view -> !part
        pto.mgather ins(%table, %i : !part, !picks) outs(%d : !short) {coalesce = #pto<coalesce elem>}
        pto.tstore ins(%u : !short) outs(%gap : !eight)"""),
        {"n": 64, "m": 8},
    ),
}


@pytest.mark.parametrize("name", RACES)
def test_a_race_is_not_proved(name):
    (text, inputs), arch = RACES[name], "a5" if "a5" in name or "table" in name else "a3"
    assert "race" in [each.kind for each in ptopy.sim.check(text, arch=arch, inputs=inputs).findings]
    assert ptopy.prove(text, arch=arch).verdict != "proved"


HANG_IF = """scf.if %bad {
  pto.wait_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID0>]
}"""


HIDDEN_INPUTS = {
    "the address of an argument": """%address = pto.ptrtoint %p : !pto.ptr<f32> -> i64
        %rest = arith.remui %address, %at1024 : i64
        %bad = arith.cmpi ne, %rest, %at0 : i64""",
    "a load over a stored scalar": f"""%t = pto.alloc_tile addr = %at0 : !short
        pto.tsetval ins(%c0, %one : index, f32) outs(%t : !short)
        pto.barrier <PIPE_ALL>{load_at(0)}
        pto.barrier <PIPE_ALL>
        %got = pto.tgetval ins(%t, %c0 : !short, index) outs : f32
        %bad = arith.cmpf one, %got, %one : f32""",
}


@pytest.mark.parametrize("name", HIDDEN_INPUTS)
def test_a_hang_on_a_value_that_no_run_varies_is_not_proved(name):
    assert ptopy.prove(kernel(f"{HIDDEN_INPUTS[name]}\n{HANG_IF}", "%b: i1")).verdict != "proved"


def test_two_parameters_of_one_name_are_not_one_value():
    text = kernel(f"%bad = arith.cmpi ne, %arg2, %0 : i1\n{HANG_IF}", "%arg2: i1, %0: i1")
    assert ptopy.prove(text).verdict != "proved"


def test_a_deep_nest_of_loops_is_given_up(monkeypatch):
    monkeypatch.setattr("ptopy.prover.loops._MOST_TRIPS", 100)
    body = ""
    for at in range(12):
        body = f"""%r{at} = scf.for %i{at} = %c0 to %n step %c1 iter_args(%a{at} = %c1) -> index {{{body}
        %b{at} = arith.muli %a{at}, %c3 : index
        scf.yield %b{at} : index }}"""
    assert "nested in more loops" in ptopy.prove(kernel(body)).reasons[0].message


def test_a_negative_divisor_in_an_assumption_is_pythons():
    text = kernel(f"%bad = arith.cmpi eq, %n, %c7 : index\n{HANG_IF}")
    assert ptopy.prove(text, assume="%n // -2 == -4").verdict == "refuted"
    assert ptopy.prove(text, assume="%n % -4 <= 0").verdict == "refuted"


@pytest.mark.parametrize(
    ("step", "count"),
    [
        ("arith.muli %x, %x : index", 60),
        ("arith.remsi %x, %m : index", 600),
        ("arith.select %odd, %x, %m : index", 2500),
    ],
)
def test_a_long_computation_is_read(step, count):
    lines = ["%odd = arith.cmpi eq, %m, %c3 : index", "%x0 = arith.addi %n, %c1 : index"]
    lines += [f"%x{at + 1} = {step.replace('%x', f'%x{at}')}" for at in range(count)]
    body = f"""%id = arith.remui %x{count}, %c2 : index
    pto.set_flag_dyn[<PIPE_V>, <PIPE_MTE2>, %id]
    pto.wait_flag_dyn[<PIPE_V>, <PIPE_MTE2>, %id]"""
    assert ptopy.prove(kernel("\n".join([*lines, body]))).verdict == "proved"


def test_a_long_choice_of_tiles_gets_a_verdict():
    lines = ["%odd = arith.cmpi eq, %m, %c3 : index", "%t0 = pto.alloc_tile addr = %at0 : !row"]
    lines += ["%u = pto.alloc_tile addr = %at256 : !row"]
    lines += [f"%t{at + 1} = arith.select %odd, %t{at}, %u : !row" for at in range(2500)]
    body = f"{load_at(0)}\npto.texpands ins(%one : f32) outs(%t2500 : !row)"
    assert ptopy.prove(kernel("\n".join([*lines, body]))).verdict == "refuted"


BINARY = "addi subi muli divsi divui remsi remui ceildivsi ceildivui floordivsi andi ori xori"
BINARY += " shli shrsi shrui maxsi minsi maxui minui"
PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")


class Core(dict):
    """All that the meanings of integer ops use."""

    values = property(lambda self: self)


def integer_ops(type_):
    forms = [f"{name} %a, %b : {type_}" for name in BINARY.split()]
    forms += [f"cmpi {each}, %a, %b : {type_}" for each in PREDICATES]
    if type_ != "index":
        forms += [f"{name} %a : {type_} to i64" for name in ("extsi", "extui")]
        forms += [f"{name} %a : {type_} to index" for name in ("index_cast", "index_castui")]
    if type_ in ("i8", "i32"):
        forms += [f"trunci %a : {type_} to i1"]
    body = "\n".join(f"%r{at} = arith.{form}" for at, form in enumerate(forms))
    module = ptopy.parse(kernel(body, f"%a: {type_}, %b: {type_}"))
    return [op for op in module.walk() if op.name.startswith("arith.") and not isinstance(op, ConstantOp)]


@pytest.mark.parametrize("type_", ["i1", "i8", "i32", "index"])
def test_a_term_has_the_simulators_value_and_its_interval_holds_it(type_):
    rng, compared = random.Random(0), 0
    for op in integer_ops(type_):
        low, high = (-(1 << 20), 1 << 20) if type_ == "index" else range_of(dtype(op.operands[0]))
        pool = [n for n in (low, low + 1, high - 1, high, *range(-9, 10), -16, 15, 31) if low <= n <= high]
        for _ in range(30):
            ranges = [sorted(rng.choices(pool, k=3)) for _ in op.operands]
            variables = {Variable(least, most): term(number) for least, number, most in ranges}
            operands = [rng.choice([each.term, number]) for each, number in variables.items()]
            core = Core(zip(op.operands, (each.value for each in variables.values()), strict=True))
            try:
                meaning_of(type(op)).execute(core, op)
            except UnfitValues:
                continue
            if (result := computed(op, operands)) is not None:
                wanted, compared = core[op.results[0]], compared + 1
                assert result.low <= wanted <= result.high, (op.name, ranges)
                (value,) = substituted([result], variables)
                assert Solver().values([value], []) == [(wanted,)], (op.name, ranges)
    assert compared > 500
