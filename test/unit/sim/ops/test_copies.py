"""What the copies compute."""

import numpy as np
import pytest
from simulate import pointer, run_op, scalar, tile, view

from ptopy.diagnostics import CompileError
from ptopy.sim import run

NZ = {"blayout": "col_major", "slayout": "row_major"}
LOAD = "pto.tload ins(%v : $v) outs(%t : $t)"
STORE = "pto.tstore ins(%t : $t) outs(%v : $v)"
MOVE = "pto.tmov ins(%s : $s) outs(%d : $d)"
CORNER = {"r": scalar(16, "index"), "c": scalar(32, "index")}


def counting(rows, cols, dtype=np.float32):
    return np.arange(rows * cols).reshape(rows, cols).astype(dtype)


def acc(content):
    return tile(content, "acc", fractal=1024, **NZ)


def word(scale, offset=0, signed=False):
    return int(np.float32(scale).view(np.uint32)) | (offset & 0x1FF) << 37 | signed << 46


def test_load_keeps_bits_and_pads_the_last_block():
    x = counting(2, 3)
    out = run_op(LOAD, v=view(x), t=tile(np.ones((2, 16), np.int32), valid=(2, 3), pad=2))["t"]
    assert (out[:, :3] == x.view(np.int32)).all()
    assert (out[:, 3:8] == 2**31 - 1).all()
    assert (out[:, 8:] == 1).all()


def test_load_folds_leading_axes_into_rows():
    x = counting(6, 8)
    assert (run_op(LOAD, v=view(x.reshape(2, 3, 8)), t=tile(0 * x))["t"] == x).all()


def test_load_from_an_inferred_nz_view():
    x = counting(32, 16)
    constants = "\n".join(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 2, 8, 16, 128, 256, 512))
    shape, type_ = "[%c1, %c2, %c2, %c16, %c8]", "!pto.tensor_view<?x?x?x?x?xf32>"
    out = run_op(
        f"""{constants}
        %all = pto.make_tensor_view %p, shape = {shape}, strides = [%c512, %c256, %c128, %c8, %c1] : {type_}
        %v = pto.partition_view %all, offsets = [%c0, %c0, %c0, %c0, %c0], sizes = {shape} : {type_}
        pto.tload ins(%v : !pto.partition_tensor_view<1x2x2x16x8xf32>) outs(%t : $t)""",
        p=pointer(x.reshape(32, 2, 8).transpose(1, 0, 2).ravel()),
        t=tile(0 * x, **NZ),
    )
    assert (out["t"] == x).all()


def test_atomic_store_adds_the_rectified_accumulator():
    x = counting(16, 16) - 100
    options = " {atomicType = #pto<atomic_type atomic_add>, reluPreMode = #pto<relu_pre_mode normal_relu>}"
    out = run_op(STORE + options, t=acc(x), v=view(np.ones((16, 16), np.float16)))
    assert (out["v"] == np.maximum(x, 0) + 1).all()


@pytest.mark.parametrize(("dtype", "low", "high"), [(np.int8, -128, 127), (np.uint8, 0, 255)])
def test_scalar_quantization_rounds_and_saturates(dtype, low, high):
    x = (counting(16, 16, np.int32) - 128) * 5
    out = run_op(
        "pto.tstore ins(%t : $t, %w : $w) outs(%v : $v)",
        t=acc(x),
        w=scalar(word(0.5, -3, signed=low < 0), "i64"),
        v=view(np.zeros((16, 16), dtype)),
    )
    assert (out["v"] == np.clip(np.rint(x / 2 - 3), low, high)).all()


def test_each_column_has_its_own_scale():
    x, scales = counting(16, 16, np.int32) % 7, np.arange(16) / 4
    out = run_op(
        "pto.tmov ins(%s : $s, %w : $w) outs(%d : $d)",
        s=acc(x),
        w=tile(np.array([[word(scale) for scale in scales]], np.uint64), "scaling"),
        d=tile(np.zeros((16, 16), np.float16), "mat", **NZ),
    )
    assert (out["d"] == x * scales).all()


def test_move_changes_layout_and_not_values():
    x = counting(32, 32, np.float16)
    out = run_op(MOVE, s=tile(x, "mat", **NZ), d=tile(0 * x, "right", slayout="col_major"))
    assert (out["d"] == x).all()


@pytest.mark.parametrize(("arch", "cols"), [("a5", 3), ("a3", 8)])
def test_move_within_vec_copies_what_both_have_valid_or_its_blocks(arch, cols):
    x = counting(4, 16) + 1
    out = run_op(MOVE, arch, s=tile(x, valid=(2, 16)), d=tile(0 * x, valid=(4, 3)))["d"]
    assert (out[:2, :cols] == x[:2, :cols]).all()
    assert np.count_nonzero(out) == 2 * cols


def test_first_vector_core_gets_the_top_half():
    x = counting(32, 16)
    mode = " {accToVecMode = #pto.acc_to_vec_mode<dual_mode_split_m>}"
    assert (run_op(MOVE + mode, "a5", s=acc(x), d=tile(0 * x[:16]))["d"] == x[:16]).all()


@pytest.mark.parametrize("axis", [0, 1])
def test_exponents_are_packed_in_pairs(axis):
    x = np.random.default_rng(0).integers(0, 255, (32, 32), np.uint8)
    out = run_op(
        f"""%start = arith.constant 0 : i64
        %boxes = pto.alloc_tile addr = %start : $d
        %flat = pto.alloc_tile addr = %start : $f
        pto.tmov ins(%s : $s, %t : $t) outs(%boxes : $d) {{grpAxis = #pto<mx_group_axis axis{axis}>}}
        pto.tmov ins(%flat : $f) outs(%f : $f)""",
        "a5",
        s=tile(x),
        t=tile(0 * x),
        d=tile(0 * x, slayout="row_major"),
        f=tile(0 * x),
    )
    lines = x if axis else x.T
    wanted = [lines[16 * b + i, 2 * p + j] for b, p, i, j in np.ndindex(2, 16, 16, 2)]
    assert out["f"].ravel().tolist() == wanted


def test_extract_takes_a_window():
    x = counting(32, 64)
    body = "pto.textract ins(%s, %r, %c : $s, index, index) outs(%d : $d)"
    target = tile(np.zeros((16, 32), np.float32), "left", slayout="row_major")
    assert (run_op(body, s=tile(x, "mat", **NZ), d=target, **CORNER)["d"] == x[16:, 32:]).all()
    with pytest.raises(CompileError, match="32 columns of src to be from 0 to 16, got 32"):
        run_op(body, s=tile(x[:, :48], "mat", **NZ), d=target, **CORNER)


def test_insert_keeps_the_rest():
    x, wanted = counting(16, 16), np.ones((32, 64), np.float16)
    body = "pto.tinsert ins(%s, %r, %c : $s, index, index) outs(%d : $d)"
    out = run_op(body, s=acc(x), d=tile(wanted, "mat", **NZ), **CORNER)
    wanted[16:, 32:48] = x
    assert (out["d"] == wanted).all()


def test_each_vector_core_gets_its_half_of_the_accumulator():
    x, out = counting(32, 16), np.zeros((32, 16), np.float32)
    run(
        """
        !acc = !pto.tile_buf<acc, 32x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
        !vec = !pto.tile_buf<vec, 16x16xf32>
        func.func @kernel(%sums: !acc, %out: !pto.tensor_view<32x16xf32>) {
          %c0 = arith.constant 0 : index
          %c16 = arith.constant 16 : index
          %half = pto.alloc_tile : !vec
          pto.section.cube {
            pto.tmov ins(%sums : !acc) outs(%half : !vec)
              {accToVecMode = #pto.acc_to_vec_mode<dual_mode_split_m>}
            pto.sync.set <PIPE_FIX>, 0
          }
          pto.section.vector {
            pto.sync.wait <PIPE_MTE3>, 0
            %lane = pto.get_subblock_idx
            %index = arith.index_cast %lane : i64 to index
            %row = arith.muli %index, %c16 : index
            %part = pto.partition_view %out, offsets = [%row, %c0], sizes = [%c16, %c16]
              : !pto.tensor_view<32x16xf32>
            pto.tstore ins(%half : !vec) outs(%part : !pto.partition_tensor_view<16x16xf32>)
          }
          return
        }""",
        x.ravel(),  # with one column of boxes, NZ is row order
        out,
        arch="a5",
    )
    assert (out == x).all()


def test_an_insert_overwrites_as_many_rows_as_its_accumulator_has():
    x, body = counting(32, 16), "pto.tinsert ins(%s, %r, %c : $s, index, index) outs(%d : $d)"
    source = tile(x, "acc", valid=(16, 16), fractal=1024, **NZ)
    out = run_op(body, s=source, d=tile(np.ones((64, 64), np.float16), "mat", **NZ), **CORNER)["d"]
    assert (out[16:32, 32:48] == x[:16]).all()
    assert np.isnan(out[32:48, 32:48]).all()
    assert (out[48:] == 1).all()


@pytest.mark.parametrize("unit", [1, 2])
def test_a_view_of_packed_fp4_counts_pairs_or_values(unit):
    pairs, fp4 = counting(4, 64, np.uint8), "!pto.f4E2M1x2"
    numbers = {"c0": 0, "c1": 1, "c2": 2, "pitch": 64 * unit, "cols": 32 * unit}
    constants = "\n".join(f"%{name} = arith.constant {n} : index" for name, n in numbers.items())
    whole = f"!pto.tensor_view<?x?x{fp4}>"
    out = run_op(
        f"""{constants}
        %all = pto.make_tensor_view %p, shape = [%c2, %pitch], strides = [%pitch, %c1] : {whole}
        %v = pto.partition_view %all, offsets = [%c0, %c0], sizes = [%c2, %cols] : {whole}
        pto.tload ins(%v : !pto.partition_tensor_view<2x{32 * unit}x{fp4}>) outs(%t : $t)""",
        "a5",
        p=pointer(pairs, dtype=fp4),
        t=tile(0 * pairs[:2, :32], dtype=fp4),
    )
    assert (out["t"] == pairs[:2, :32]).all()


@pytest.mark.parametrize(
    ("body", "source", "target", "warning"),
    [
        (MOVE, tile(counting(32, 16)), tile(counting(32, 16), valid=(16, 16), **NZ), "laid out for 16 rows"),
        (MOVE, tile(counting(8, 1), blayout="col_major"), tile(counting(1, 8)), "changes the layout"),
        (
            "pto.tinsert ins(%s, %z, %z : $s, index, index) outs(%d : $d)",
            tile(counting(16, 16)),
            tile(counting(16, 16), "mat", **NZ),
            "keeps the order of the bytes",
        ),
    ],
)
def test_a_copy_that_a5_gets_wrong_warns(body, source, target, warning):
    with pytest.warns(UserWarning, match=warning):
        run_op(body, "a5", s=source, d=target, z=scalar(0, "index"))
