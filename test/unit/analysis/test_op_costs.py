"""The cost of an op from its types, which the optimiser plans with."""

import math
from collections import defaultdict

import pytest
from lit_modules import valid_modules
from paths import EXAMPLES

from ptopy.analysis.op_costs import static_cost
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.utils.arch import arch_of
from ptopy.driver.profiling import compiled, context_for, profile_named
from ptopy.sim.events import Work
from ptopy.sim.runner import choose_launch
from ptopy.syntax import parse_source
from ptopy.syntax.sources import as_source
from ptopy.target import A3, ARCHS

TYPES = """
!t = !pto.tile_buf<vec, 16x128xf32>
!h = !pto.tile_buf<vec, 16x128xf16>
!i = !pto.tile_buf<vec, 16x128xi32>
!narrow = !pto.tile_buf<vec, 16x128xf32, valid=16x8>
!open = !pto.tile_buf<vec, 16x128xf32, valid=?x?>
!row = !pto.tile_buf<vec, 1x128xf32>
!col = !pto.tile_buf<vec, 16x1xf32, blayout=col_major>
!p = !pto.partition_tensor_view<16x128xf32>
"""
TILES = {"a": "t", "b": "t", "h": "h", "i": "i", "j": "i", "n": "narrow", "row": "row", "col": "col"}
OPS = """
pto.tload ins(%in : !p) outs(%a : !t)
pto.texp ins(%a : !t) outs(%b : !t)
pto.texpands ins(%zero : i32) outs(%i : !i)
pto.texpands ins(%one : f32) outs(%n : !narrow)
pto.tadd ins(%n, %n : !narrow, !narrow) outs(%n : !narrow)
pto.tcvt ins(%a : !t) outs(%h : !h)
pto.trowsum ins(%a, %b : !t, !t) outs(%col : !col)
pto.tcolmax ins(%a : !t) outs(%row : !row)
pto.trowexpand ins(%col : !col) outs(%b : !t)
pto.trowexpandexpdif ins(%a, %col : !t, !col) outs(%b : !t)
pto.trecip ins(%a : !t) outs(%b : !t) {precisionType = #pto<recip_precision high_precision>}
pto.tgather ins(%a, %i, %j : !t, !i, !i) outs(%b : !t)
pto.tstore ins(%b : !t) outs(%in : !p)
"""


def kernel(ops):
    tiles = "".join(f"%{name} = pto.alloc_tile : !{type_}\n" for name, type_ in TILES.items())
    numbers = "%zero = arith.constant 0 : i32\n%one = arith.constant 1.0 : f32\n"
    return f"{TYPES}func.func @k(%in: !p) {{\n{tiles}{numbers}{ops}\nreturn\n}}"


def last_cost(ops):
    ops = list(parse_source(as_source(kernel(ops)), "a3").walk())
    return static_cost(ops[-2], A3)


@pytest.mark.parametrize(
    ("source", "arch", "count"),
    [(kernel(OPS), "a3", 13), (kernel(OPS), "a5", 13), (EXAMPLES / "matmul_relu.mlir", "a3", 9)],
    ids=["vector-a3", "vector-a5", "mixed"],
)
def test_a_run_charges_each_op_its_static_cost(source, arch, count):
    program = compiled(as_source(source), context_for(arch, "insert"))
    _, modeller = profile_named(program, choose_launch(program, None, 1), {}, 0)
    charged = defaultdict(list)
    for each in modeller.slowest.slices:
        if isinstance(each.event, Work):
            charged[each.event.op].append((each.end - each.start, each.latency))
    assert len(charged) == count
    for op, phases in charged.items():
        body, head, tail = static_cost(op, ARCHS[arch])
        assert max(phases) in {(math.ceil(body) + extra, tail) for extra in (0, head)}, op.name


def test_a_valid_extent_counts_where_it_is_known():
    def on(rows):
        return last_cost(
            f"%c4 = arith.constant 4 : index\n%c128 = arith.constant 128 : index\n"
            f"%any = arith.index_cast %zero : i32 to index\n%more = arith.addi %any, %c4 : index\n"
            f"%o = pto.alloc_tile valid_row = {rows} valid_col = %c128 : !open\n"
            "pto.texp ins(%o : !open) outs(%o : !open)"
        )

    assert on("%more") == last_cost("pto.texp ins(%a : !t) outs(%b : !t)")
    assert on("%c4").body == on("%more").body / 4


def test_an_op_that_moves_no_data_is_free():
    assert last_cost("") == (0, 0, 0)


def test_every_valid_op_has_a_cost():
    for op in (op for module in valid_modules() for op in module.walk() if isinstance(op, TileOp)):
        assert min(static_cost(op, arch_of(op))) >= 0, op.name
