"""Kernels with FIFOs give the same numbers, and are as free of faults, once they are micro-ops."""

import warnings

import numpy as np
import pytest

import ptopy
from ptopy.passes.pipeline import TO_MICRO_OPS
from ptopy.sim import check, run

NZ, ZN = "blayout=col_major, slayout=row_major", "blayout=row_major, slayout=col_major"
PARAMETERS = "%a: !pto.ptr<f32>, %b: !pto.ptr<f32>, %out: !pto.ptr<f32>, %ring: !pto.ptr<f32>, %n: index"
HEAD = "\n".join(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 16, 32, 320))
MULTIPLY = """
    pto.tmov ins(%mat : !mat) outs(%left : !left)
    pto.tmatmul ins(%left, %right : !left, !right) outs(%acc : !acc)"""


def window(name, pointer, shape=(32, 32), row="%top", col="%c0"):
    rows, cols = shape
    return f"""
    %{name}_all = pto.make_tensor_view {pointer}, shape = [%c320, %c32], strides = [%c32, %c1] : !all
    %{name} = pto.partition_view %{name}_all, offsets = [{row}, {col}], sizes = [%c{rows}, %c{cols}] : !all"""


def kernel(split, init, cube, vector, dtype="f32"):
    """Each trip multiplies 32 rows of %a by %b. A Vector core has its part of them at %row, %col."""
    rows, cols = [(32, 32), (16, 32), (32, 16)][split]
    lane = """
    %lane64 = pto.get_subblock_idx
    %lane = arith.index_cast %lane64 : i64 to index
    %half = arith.muli %lane, %c16 : index"""
    loop = "scf.for %i = %c0 to %n step %c1 {\n%top = arith.muli %i, %c32 : index"
    return f"""
    !all = !pto.tensor_view<?x?xf32>
    !whole = !pto.partition_tensor_view<32x32xf32>
    !part = !pto.partition_tensor_view<{rows}x{cols}xf32>
    !slot = !pto.tensor_view<32x32xf32>
    !mat = !pto.tile_buf<mat, 32x32xf32, {NZ}>
    !left = !pto.tile_buf<left, 32x32xf32, {NZ}>
    !right = !pto.tile_buf<right, 32x32xf32, {ZN}>
    !acc = !pto.tile_buf<acc, 32x32xf32, {NZ}, fractal=1024>
    !vec = !pto.tile_buf<vec, {rows}x{cols}x{dtype}>
    !boxes = !pto.tile_buf<vec, {rows}x{cols}xf32, {NZ}>
    module attributes {{pto.target_arch = "a5"}} {{
    func.func @cube({PARAMETERS}) attributes {{pto.kernel_kind = #pto.kernel_kind<cube>}} {{
    {HEAD}{init}
    %first = pto.alloc_tile : !mat
    %left = pto.alloc_tile : !left
    %right = pto.alloc_tile : !right
    %acc = pto.alloc_tile : !acc{window("factor", "%b", row="%c0")}
    pto.tload ins(%factor : !whole) outs(%first : !mat)
    pto.tmov ins(%first : !mat) outs(%right : !right)
    {loop}{cube}
    }}
    return
    }}
    func.func @vector({PARAMETERS}) attributes {{pto.kernel_kind = #pto.kernel_kind<vector>}} {{
    {HEAD}{init}{lane * bool(split)}
    {loop}
    %row = arith.addi %top, {"%half" if split == 1 else "%c0"} : index
    %col = arith.addi %c0, {"%half" if split == 2 else "%c0"} : index
    {window("source", "%a", (rows, cols), "%row", "%col")}
    {window("target", "%out", (rows, cols), "%row", "%col")}
    {vector}
    }}
    return
    }}
    }}""".replace("SPLIT", f"{{split = {split}}}")


def opened(mask, depth, route, more=""):
    settings = f"dir_mask = {mask}, slot_size = 4096, slot_num = {depth}, flag_base = 2{more}"
    ends = {
        "direct": "%slots : i32",
        "staged": "%ring : !pto.ptr<f32>, %slots : i32",
        "views": "%model : !slot",
    }
    return f"""
    %slots = arith.constant 131072 : i32
    %model = pto.make_tensor_view %ring, shape = [%c32, %c32], strides = [%c32, %c1] : !slot
    %fifo = pto.initialize_{"l2l" if route == "direct" else "l2g2l"}_pipe {{{settings}}}
        ({ends[route]}) -> !pto.pipe"""


LOADED_PRODUCT = f"""
    %mat = pto.alloc_tile : !mat{window("rows", "%a")}
    pto.tload ins(%rows : !whole) outs(%mat : !mat){MULTIPLY}"""
PUSH_PRODUCT = "\npto.tpush(%acc, %fifo : !acc, !pto.pipe) SPLIT"
POP_AND_STORE = """
    %got = pto.declare_tile -> !vec
    pto.tpop(%got, %fifo : !vec, !pto.pipe) SPLIT
    pto.tstore ins(%got : !vec) outs(%target : !part)
    pto.tfree(%fifo : !pto.pipe) SPLIT"""


def to_vector(split, depth, route):
    return kernel(split, opened(1, depth, route), LOADED_PRODUCT + PUSH_PRODUCT, POP_AND_STORE)


def to_cube(split, depth, route):
    pushed = "%boxes, %fifo : !boxes" if route == "direct" else "%plain, %fifo : !vec"
    vector = f"""
    %plain = pto.alloc_tile : !vec
    %boxes = pto.alloc_tile : !boxes
    pto.tload ins(%source : !part) outs(%plain : !vec)
    pto.tmov ins(%plain : !vec) outs(%boxes : !boxes)
    pto.tpush({pushed}, !pto.pipe) SPLIT"""
    cube = f"""
    %mat = pto.declare_tile -> !mat
    pto.tpop(%mat, %fifo : !mat, !pto.pipe) SPLIT{MULTIPLY}
    pto.tfree(%fifo : !pto.pipe) SPLIT{window("rows", "%out")}
    pto.tstore ins(%acc : !acc) outs(%rows : !whole)"""
    return kernel(split, opened(2, depth, route), cube, vector)


def through_views(depth):
    entry = "\n%entry = pto.declare_global -> !slot\n{}(%entry, %fifo : !slot, !pto.pipe) SPLIT"
    entry += "\n%place = pto.partition_view %entry, offsets = [%c0, %c0], sizes = [%c32, %c32] : !slot"
    cube = f"""{LOADED_PRODUCT}{entry.format("pto.talloc")}
    pto.tstore ins(%acc : !acc) outs(%place : !whole)
    pto.tpush(%entry, %fifo : !slot, !pto.pipe) SPLIT"""
    vector = f"""{entry.format("pto.tpop")}
    %got = pto.alloc_tile : !vec
    pto.tload ins(%place : !whole) outs(%got : !vec)
    pto.tfree(%entry, %fifo : !slot, !pto.pipe) SPLIT
    pto.tstore ins(%got : !vec) outs(%target : !part)"""
    return kernel(0, opened(1, depth, "views"), cube, vector)


def expanded(text):
    module = ptopy.parse(text)
    ptopy.run_passes(module, ["pto-lower", *TO_MICRO_OPS])
    printed = ptopy.to_mlir(module)
    assert "pto.pipe>" not in printed and "tile_buf" not in printed
    return printed


def result_of(text, trips):
    rng = np.random.default_rng(0)
    a, b = (rng.integers(-4, 5, (320, 32)).astype("f4") for _ in "ab")
    out = np.zeros_like(a)
    with warnings.catch_warnings(action="error"):
        run(text, a, b, out, np.zeros(8192, "f4"), trips, functions=["cube", "vector"])
    return out[: 32 * trips], a[: 32 * trips] @ b[:32]


FORMS = [
    (0, 2, "direct"),
    (1, 4, "direct"),
    (2, 1, "direct"),
    (0, 3, "staged"),
    (1, 2, "staged"),
    (2, 4, "staged"),
]


@pytest.mark.parametrize(
    "text",
    [
        *(
            pytest.param(make(*form), id=f"{make.__name__}{form}")
            for make in (to_vector, to_cube)
            for form in FORMS
        ),
        pytest.param(through_views(2), id="views"),
    ],
)
def test_entries_arrive_and_no_flag_is_left(text):
    module = ptopy.parse(expanded(text))
    for trips in (0, 4, 9):
        np.testing.assert_equal(*result_of(module, trips))
    findings = check(module, functions=["cube", "vector"], inputs={"arg4": 9}).findings
    assert {finding.kind for finding in findings} <= {"unreached"}


def test_the_epilogue_of_a_push_scales_and_rectifies():
    epilogue = "#pto.acc_push_epilogue<layout = nz2nd, quant = qf322b8_pre_scalar, relu = normal_relu>"
    init = opened(1, 2, "direct", f", nosplit = true, acc_push_epilogue = {epilogue}")
    init = init.replace(") -> !pto.pipe", ") {__pto.frontend_id = 0 : i32} -> !pto.pipe")
    scale = "\n%scale = arith.constant 2.0 : f32\npto.set_quant_scalar(%scale : f32) {id = 0}"
    # The bytes go out as the first eight floats of each row.
    vector = f"""{window("bytes", "%out", (32, 8))}
    %floats = pto.treshape %got : !vec -> !pto.tile_buf<vec, 32x8xf32>
    pto.tstore ins(%floats : !pto.tile_buf<vec, 32x8xf32>)
        outs(%bytes : !pto.partition_tensor_view<32x8xf32>)"""
    vector = POP_AND_STORE.replace("pto.tstore ins(%got : !vec) outs(%target : !part)", vector)
    text = kernel(
        0, f"{init}\n%c8 = arith.constant 8 : index", LOADED_PRODUCT + scale + PUSH_PRODUCT, vector, "si8"
    )
    for made in (
        'import_reserved_buffer {name = "slots", peer_func = @vector}',
        'reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = true}',
    ):
        text = text.replace("arith.constant 131072 : i32", f"pto.{made} -> i32", 1)
    found, product = result_of(expanded(text), 3)
    assert (found[:, :8].copy().view("i1") == np.clip(2 * product, 0, 127)).all()
