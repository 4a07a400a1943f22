"""The Cube core's micro-ops, against NumPy."""

import ml_dtypes
import numpy as np
import pytest
from cube_kernels import boxed_load, kernel, run_lines
from simulate import pointer

import ptopy
from ptopy.sim import check
from ptopy.sim.dtypes import numpy_dtype

ACC = "@l0c:f32:0"


def matrix(rows, cols, dtype="f16", seed=0):
    return np.random.default_rng(seed).integers(-4, 5, (rows, cols)).astype(numpy_dtype(dtype))


def factors(dtype, m, k, n):
    """Lines that bring the row-major %a and %b to left and right."""
    size, square = numpy_dtype(dtype).itemsize, 32 if numpy_dtype(dtype).itemsize == 1 else 16
    return [
        boxed_load("a", f"@l1:{dtype}:0", m, k, k * size, -(-m // 16) * 16),
        boxed_load("b", f"@l1:{dtype}:32768", k, n, n * size, -(-k // square) * square),
        f"pto.mte_l1_l0a @l1:{dtype}:0, @l0a:{dtype}:0, #{m}, #{k}, #0, #0",
        f"pto.mte_l1_l0b @l1:{dtype}:32768, @l0b:{dtype}:0, #{k}, #{n}, #0, #0 {{transpose = true}}",
    ]


def holding(rows, cols):
    """Lines that put the f32 matrix %a in acc, given the identity as %b."""
    return [
        *factors("f32", rows, cols, cols),
        f"pto.mad @l0a:f32:0, @l0b:f32:0, {ACC}, #{rows}, #{cols}, #{cols}",
    ]


def stored(content, out, *lines, **arrays):
    run_lines(
        *holding(*content.shape), *lines, a=content, b=np.eye(content.shape[1], dtype="f4"), out=out, **arrays
    )
    return out


def from_mat(address, blocks):
    """Lines that bring blocks of mat to the bytes %out."""
    return [
        f"pto.mte_l1_ub @l1:ui8:{address}, @ub:ui8:0, #{blocks} nburst(#1, #0, #0)",
        "pto.set_intra_block <PIPE_MTE1>, 0",
        "pto.set_intra_block <PIPE_MTE1>, 16",
        "}\npto.section.vector {\npto.wait_intra_block <PIPE_MTE3>, 0",
        "%lane = pto.get_subblock_idx",
        "%first = arith.cmpi eq, %lane, #0 : i64",
        "scf.if %first {",
        f"pto.mte_ub_gm @ub:ui8:0, %out, #{blocks * 32} nburst(#1, #0, #0)",
        "}\n}",
    ]


def mat_after(blocks, *lines, **arrays):
    out = np.zeros(blocks * 32, np.uint8)
    run_lines("pto.section.cube {", *lines, *from_mat(0, blocks), out=out, **arrays)
    return out


@pytest.mark.parametrize("dtype", ["f16", "bf16", "f32", "i8", "f8E5M2"])
@pytest.mark.parametrize(("m", "k", "n"), [(16, 32, 32), (21, 45, 59), (1, 70, 32)])
def test_product_with_tails_added_to_a_bias(dtype, m, k, n):
    wide = "i32" if dtype == "i8" else "f32"
    a, b, bias = matrix(m, k, dtype), matrix(k, n, dtype, 1), matrix(1, 64, wide, 2)
    out, operands = np.zeros((m, n), bias.dtype), f"@l0a:{dtype}:0, @l0b:{dtype}:0, @l0c:{wide}:0"
    run_lines(
        *factors(dtype, m, k, n),
        f"pto.mte_gm_l1 %bias, @l1:{wide}:65536, #256 nburst(#1, #0, #0)",
        f"pto.mte_l1_bt @l1:{wide}:65536, @bt:{wide}:64, #8 nburst(#1, #0, #0)",
        f"pto.mad_bias {operands}, @bt:{wide}:64, #{m}, #{n}, #{k} disable_gemv",
        f"pto.mad_raw {operands}, #{m | k << 12 | n << 24 | 1 << 61}",
        f"pto.mte_l0c_gm @l0c:{wide}:0, %out, #{m}, #{n}, #{-(-m // 16) * 16}, #{n}, #0, #0",
        a=a, b=b, bias=bias, out=out,
    )  # fmt: skip
    assert (out == 2 * a.astype("f4") @ b.astype("f4") + bias[:, :n]).all()


def test_one_row_is_plain_unless_gemv_is_disabled():
    a, b, out = matrix(1, 256), matrix(256, 16, seed=1), np.zeros((1, 16), "f4")
    run_lines(
        *factors("f16", 1, 256, 16),
        "pto.mte_gm_l1 %a, @l1:f16:0, #512 nburst(#1, #0, #0)",
        "pto.load_cbuf_to_ca @l1:f16:0, @l0a:f16:0, #0, #0, #1, #1, #1, #1",
        f"pto.mad @l0a:f16:0, @l0b:f16:0, {ACC}, #1, #16, #256",
        f"pto.mte_l0c_gm {ACC}, %out, #1, #16, #16, #16, #0, #0",
        a=a, b=b, out=out,
    )  # fmt: skip
    assert (out == a.astype("f4") @ b.astype("f4")).all()


def test_controls_pick_a_window_of_boxes():
    a, b, out = matrix(48, 48), matrix(48, 48, seed=1), np.zeros((32, 16), "f4")
    run_lines(
        f"pto.set_mte2_nz_para #{1 | 1 << 16 | 48 << 32}",
        "pto.copy_gm_to_cbuf_multi_nd2nz %a, @l1:f16:0, #0, #96, #0, #48, #48, #0, #0:i1",
        "pto.copy_gm_to_cbuf_multi_dn2nz %b, @l1:f16:8192, #0, #96, #0, #48, #48, #0, #0:i1",
        "pto.mte_l1_l0a @l1:f16:0, @l0a:f16:0, #1, #1, #2, #2, #3, #2",
        "pto.load_cbuf_to_cb @l1:f16:8192, @l0b:f16:0, #2, #0, #1, #2, #3, #1",
        f"pto.mad @l0a:f16:0, @l0b:f16:0, {ACC}, #32, #16, #32",
        f"pto.mte_l0c_gm {ACC}, %out, #32, #16, #32, #16, #0, #0",
        a=a, b=b, out=out,
    )  # fmt: skip
    assert (out == a[16:, 16:].astype("f4") @ b[:32, 32:].astype("f4")).all()


@pytest.mark.parametrize("raw", [False, True])
def test_fp4_product_takes_the_scales_beside_each_factor(raw):
    rng, pair = np.random.default_rng(0), "!pto.f4E2M1x2"
    codes = [rng.integers(0, 16, shape, np.uint8) for shape in ((32, 128), (128, 64))]
    powers = [rng.integers(125, 130, (lines, 4), np.uint8) for lines in (32, 64)]
    a, b = (pointer(each[:, ::2] | each[:, 1::2] << 4, dtype=pair) for each in codes)
    boxes = np.concatenate([each.reshape(-1, 16, 2, 2).transpose(0, 2, 1, 3).ravel() for each in powers])
    out, left, right = np.zeros((32, 64), "f4"), f"@l0a:{pair}:2048", f"@l0b:{pair}:4096"
    wrappers = [
        f"pto.mte_l1_l0b @l1:{pair}:4096, {right}, #128, #64, #0, #0 {{transpose = true}}",
        f"pto.mte_l1_l0a_mx @l1:ui8:16384, {left}, #32, #128, #0, #0",
        f"pto.mte_l1_l0b_mx @l1:ui8:16384, {right}, #2, #0, #4, #2, #2, #2",
        f"pto.mad_mx {left}, {right}, {ACC}, #32, #64, #128",
    ]
    raws = [
        f"pto.load_cbuf_to_cb_s4 @l1:{pair}:4096, {right}, #0, #0, #8, #1, #8, #4, #1",
        f"pto.load_cbuf_to_ca_mx @l1:ui8:16384, @l0a:{pair}:128, #0, #0, #2, #2, #2, #2",
        f"pto.load_cbuf_to_cb_mx @l1:ui8:16384, @l0b:{pair}:256, #2, #0, #4, #2, #2, #2",
        f"pto.mad_mx_raw {left}, {right}, {ACC}, #{(32 | 128 << 12 | 64 << 24) - (1 << 63)}",
    ]
    run_lines(
        boxed_load("a", f"@l1:{pair}:0", 32, 64, 64, 32),
        boxed_load("b", f"@l1:{pair}:4096", 128, 32, 32, 128),
        "pto.copy_gm_to_cbuf %scales, @l1:ui8:16384, #1, #384, #0, #0",
        f"pto.load_cbuf_to_ca_s4 @l1:{pair}:0, {left}, #0, #0, #2, #2, #2, #2",
        *(raws if raw else wrappers),
        f"pto.mte_l0c_gm {ACC}, %out, #32, #64, #32, #64, #0, #0",
        a=a, b=b, scales=boxes, out=out,
    )  # fmt: skip
    x, y = (each.view(ml_dtypes.float4_e2m1fn).astype("f8") for each in codes)
    p, q = (np.repeat(2.0 ** (each - 127.0), 32, 1) for each in powers)
    assert (out == (x * p) @ (y * q.T)).all()


def test_hif8_is_multiplied_and_stored():
    one, three, nine, hif8 = 0x08, 0x14, 0x29, "!pto.hif8"
    a, b = np.full((16, 32), three, np.uint8), np.eye(32, dtype=np.uint8) * np.uint8(one)
    out = np.zeros_like(a)
    run_lines(
        *factors(hif8, 16, 32, 32),
        f"pto.mad @l0a:{hif8}:0, @l0b:{hif8}:0, {ACC}, #16, #32, #32 sat",
        f"pto.mte_l0c_gm {ACC}, %out, #16, #32, #16, #32, #0, #0, "
        "pre_quant(#3.0:f32, mode = qf322hif8_pre_scalar)",
        **{name: pointer(each, dtype=hif8) for name, each in (("a", a), ("b", b), ("out", out))},
    )
    assert (out == nine).all()


def test_the_control_register_makes_a_store_atomic():
    modes = ["pto.set_atomic_f32", "pto.set_atomic_max"]
    out = stored(X, np.ones_like(X), *modes, f"pto.mte_l0c_gm {ACC}, %out, #20, #32, #32, #32, #0, #0")
    assert (out == np.maximum(X, 1)).all()


@pytest.mark.parametrize(
    ("clause", "given", "expected"),
    [
        ("tf32_mode(round_even)", 1 + 2**-11, 1),
        ("tf32_mode(round_away)", 1 + 2**-11, 1 + 2**-10),
        ("sat", np.inf, np.finfo("f4").max),
        ("sat", np.nan, 0),
    ],
)
def test_clauses_change_the_factors(clause, given, expected):
    again = f"pto.mad @l0a:f32:0, @l0b:f32:0, {ACC}, #16, #16, #16 {clause}"
    store = f"pto.mte_l0c_gm {ACC}, %out, #16, #16, #16, #16, #0, #0"
    assert (stored(np.full((16, 16), given, "f4"), np.ones((16, 16), "f4"), again, store) == expected).all()


X = matrix(20, 32, "f32") * np.float32(1.3)
WORD = int(np.float32(30).view("u4")) | 3 << 37 | 1 << 46


@pytest.mark.parametrize(
    ("dtype", "stride", "clauses", "expected"),
    [
        ("f32", 20, "nz2dn(#1)", X.T),
        ("f32", 320, "nz2nz", X.reshape(20, 2, 16).swapaxes(0, 1)),
        ("f32", 160, "nz2nz(#1)", X.reshape(20, 4, 8).swapaxes(0, 1)),
        ("bf16", 32, "pre_quant(#9.0:f32, mode = f32_bf16), pre_relu(mode = normal_relu)", np.maximum(X, 0)),
        ("f32", 32, "pre_relu(#0.5:f16, mode = scalar_relu)", np.where(X < 0, X / 2, X)),
        (
            "f16",
            32,
            "pre_quant(#2.0:f16, mode = qf322f16_pre_scalar), pre_relu(mode = no_relu, clip = #3.0:f16)",
            np.minimum(2 * X, 3),
        ),
        (
            "f8E4M3FN",
            32,
            "pre_quant(#128.0:f32, mode = qf322fp8_pre_scalar), sat",
            np.clip(128 * X, -448, 448),
        ),
        (
            "i8",
            640,
            f"pre_quant(#{WORD}, mode = qf322b8_pre_scalar), nz2nz",
            np.clip(np.rint(30 * X + 3), -128, 127),
        ),
        ("f32", 32, "atomic(type = f32, op = min)", np.minimum(X, 1)),
    ],
)
def test_clauses_of_a_store(dtype, stride, clauses, expected):
    out = np.ones(X.size, numpy_dtype(dtype))
    stored(X, out, f"pto.mte_l0c_gm {ACC}, %out, #20, #32, #32, #{stride}, #0, #0, {clauses}")
    assert (out == expected.ravel().astype(out.dtype)).all()


@pytest.mark.parametrize(("clause", "last"), [("sat", 0), ("sat(preserve_nan)", np.nan), ("nosat", np.nan)])
def test_saturation_of_a_store(clause, last):
    content = np.repeat(np.array([[1e6], [np.nan]], "f4"), 16, 1)
    store = f"pto.mte_l0c_gm {ACC}, %out, #2, #16, #16, #16, #0, #0"
    store += f", pre_quant(#1.0:f32, mode = f32_f16), {clause}"
    out = stored(content, np.zeros((2, 16), "f2"), store)
    np.testing.assert_equal(out[:, 0], [np.inf if clause == "nosat" else 65504, last])


@pytest.mark.parametrize("raw", [False, True])
def test_tables_of_scales_and_slopes_in_a_repeated_store(raw):
    scales, slopes = np.arange(1, 17, dtype="f4"), np.arange(16, dtype="f4") / 16
    tables = np.concatenate([scales.view("u4").astype("u8").view("u1"), slopes.view("u1")])
    wrapper = [
        f"pto.mte_l0c_gm {ACC}, %out, #20, #16, #32, #16, #0, #0, "
        "pre_quant(@fb:f32:256, mode = qf322f16_pre_vec), "
        "pre_relu(@fb:f32:65600, mode = vector_relu, clip = #8.0:f16), nz2nd, loop3(#2, #32, #320)"
    ]
    raws = [
        f"pto.set_fpc #{1 | 2 << 8}",
        f"pto.set_fix_clip_relu #{np.float16(8).view('u2')}",
        f"pto.set_loop3_para #{2 | 32 << 16 | 320 << 32}",
        f"pto.copy_matrix_cc_to_gm {ACC}, %out, #{16 << 4 | 20 << 16 | 16 << 32}, "
        f"#{32 | 1 << 30 | 31 << 34 | 3 << 39 | 1 << 43}",
    ]
    out = stored(
        X,
        np.zeros((2, 20, 16), "f2"),
        "pto.mte_gm_l1 %tables, @l1:ui8:65536, #192 nburst(#1, #0, #0)",
        "pto.mte_l1_fb @l1:ui8:65536, @fb:f32:256, #2 nburst(#1, #0, #0)",
        "pto.copy_cbuf_to_fbuf @l1:ui8:65664, @fb:f32:65600, #1, #1, #0, #0",
        *(raws if raw else wrapper),
        tables=tables,
    )
    product = X.reshape(20, 2, 16).swapaxes(0, 1) * scales
    assert (out == np.minimum(np.where(product < 0, product * slopes, product), 8).astype("f2")).all()


def test_raw_store_with_scalars_in_registers():
    out = mat_after(
        40,
        *holding(20, 32),
        "pto.set_quant_pre #2.0:f32",
        f"pto.set_relu_alpha #{np.float32(0.25).view('u4')}",
        "pto.set_loop3_para #1",
        f"pto.set_channel_para #{2 << 48}",
        f"pto.copy_matrix_cc_to_cbuf {ACC}, @l1:f32:0, #{32 << 4 | 10 << 16 | 10 << 32}, "
        f"#{32 | 15 << 34 | 2 << 39 | 1 << 62}",
        a=X,
        b=np.eye(32, dtype="f4"),
    )
    assert (out.view("f4").reshape(32, 10) == np.where(X < 0, X / 2, X * 2)[::2].T).all()


def test_a_wrapper_leaves_no_register_to_a_raw_op():
    with pytest.raises(ptopy.CompileError, match=r"register of pto\.set_loop3_para"):
        stored(
            X,
            np.zeros_like(X),
            "pto.set_loop3_para #1",
            f"pto.mte_l0c_gm {ACC}, %out, #20, #32, #32, #32, #0, #0",
            f"pto.copy_matrix_cc_to_gm {ACC}, %out, #{32 << 4 | 20 << 16 | 32 << 32}, #{32 | 1 << 43}",
        )


@pytest.mark.parametrize(
    ("store", "halves"),
    [
        ("pto.mte_l0c_ub {}, #20, #32, #32, #32, dst_mode(split_m)", (X[:10], X[10:])),
        ("pto.mte_l0c_ub {}, #10, #32, #32, #16, dst_mode(split_n)", (X[:10, :16], X[:10, 16:])),
        (
            f"pto.copy_matrix_cc_to_ub {{}}, #{32 << 4 | 20 << 16 | 32 << 32}, #{32 | 1 << 16 | 1 << 43}",
            (X[:10], X[10:]),
        ),
    ],
)
def test_each_vector_core_gets_a_half(store, halves):
    out, size = np.zeros((2, *halves[0].shape), "f4"), halves[0].size
    run_lines(
        "pto.section.cube {",
        *holding(20, 32),
        "pto.set_loop3_para #1",
        store.format(f"{ACC}, @ub:f32:64"),
        "pto.set_intra_block <PIPE_FIX>, 0\npto.set_intra_block <PIPE_FIX>, 16",
        "}\npto.section.vector {\npto.wait_intra_block <PIPE_MTE3>, 0\n%lane = pto.get_subblock_idx",
        f"%skip = arith.muli %lane, #{size} : i64",
        "%at = arith.index_cast %skip : i64 to index",
        "%own = pto.addptr %out, %at : <f32, gm> -> <f32, gm>",
        f"pto.mte_ub_gm @ub:f32:64, %own, #{4 * size} nburst(#1, #0, #0) : $, !pto.ptr<f32, gm>, $, $, $, $",
        "}",
        a=X, b=np.eye(32, dtype="f4"), out=out,
    )  # fmt: skip
    assert (out == halves).all()


def test_fills_leave_their_gaps():
    out = mat_after(
        6,
        "pto.create_cbuf_matrix @l1:ui32:0, #1, #6, #0, #65538:i32 {fill_word_bits = 32}",
        "pto.raw_fill_l1 @l1:f16:0, #32, #7:i32, #2, #1, #2 {fill_word_bits = 16}",
    )
    assert out.view("u2").reshape(6, 8, 2)[:, -1].tolist() == [[2, 1], [7, 7], [2, 1]] * 2


@pytest.mark.parametrize("raw", [False, True])
def test_loops_of_a_load(raw):
    data = np.arange(8 * 32, dtype=np.uint8)
    wrapper = [
        "pto.mte_gm_l1 %data, @l1:ui8:0, #32 nburst(#2, #32, #128) loop(#2, #64, #64) loop(#2, #128, #32)"
        " : $, $, $, $, $, $, loop $, $, $, loop $, $, $"
    ]
    raws = [
        "pto.set_loop1_stride_outtol1 #64, #64",
        "pto.set_loop2_stride_outtol1 #128, #32",
        "pto.set_loop_size_outtol1 #2, #2",
        "pto.copy_gm_to_cbuf %data, @l1:ui8:0, #2, #32, #32, #128",
    ]
    out = mat_after(8, *(raws if raw else wrapper), data=data)
    assert (out == data.reshape(2, 2, 2, 32).transpose(2, 1, 0, 3).ravel()).all()


def test_small_boxes_hold_four_channels():
    image = matrix(7, 3)
    out = mat_after(2, boxed_load("image", "@l1:f16:0", 7, 3, 6, 0, small=1), image=image)
    assert (out.view("f2").reshape(8, 4) == np.pad(image, ((0, 1), (0, 1)))).all()


def test_a_bias_of_halves_is_widened():
    bias, out = matrix(3, 16), np.zeros((16, 32), "f4")
    stored(
        np.zeros_like(out),
        out,
        "pto.mte_gm_l1 %bias, @l1:f16:65536, #96 nburst(#1, #0, #0)",
        "pto.copy_cbuf_to_bt @l1:f16:65536, @bt:f32:0, #1:i1, #2, #1, #1, #0",
        f"pto.mad_bias_raw @l0a:f32:0, @l0b:f32:0, {ACC}, @bt:f32:0, #{16 | 32 << 12 | 32 << 24 | 1 << 62}",
        f"pto.mte_l0c_gm {ACC}, %out, #16, #32, #16, #32, #0, #0",
        bias=bias,
    )
    assert (out == bias[::2].ravel()).all()


def test_bytes_that_nothing_wrote_are_still_known_after_a_load():
    lines = [*factors("f16", 10, 16, 16), f"pto.mad @l0a:f16:0, @l0b:f16:0, {ACC}, #11, #16, #16"]
    with pytest.raises(UserWarning, match=r"'pto\.mad' op reads bytes of left that hold nothing"):
        run_lines(*lines, a=matrix(10, 16), b=matrix(16, 16))


def test_auto_sync_orders_what_the_checker_finds_unordered():
    arrays = {name: pointer(X) for name in ("a", "b", "out")}
    module = ptopy.parse(
        kernel(*holding(20, 32), f"pto.mte_l0c_gm {ACC}, %out, #20, #32, #32, #32, #0, #0", **arrays),
        arch="a5",
    )
    assert "race" in {finding.kind for finding in check(module).findings}
    ptopy.run_passes(module, "pto-lower")
    assert not check(module).findings


@pytest.mark.parametrize(("extent", "kinds"), [(64, set()), (32, {"race"})])
def test_only_a_large_accumulator_orders_its_products(extent, kinds):
    *loads, product = holding(extent, extent)
    barrier, again = "pto.barrier <PIPE_ALL>", product.replace("pto.mad", "pto.mad_acc")
    text = kernel(*loads[:2], barrier, *loads[2:], barrier, product, again, a=pointer(X), b=pointer(X))
    assert {finding.kind for finding in check(text, arch="a5").findings} == kinds


def test_a_unit_flag_orders_a_store_behind_its_product():
    *loads, product = holding(20, 32)
    store = f"pto.mte_l0c_gm {ACC}, %out, #20, #32, #32, #32, #0, #0, unit_flag(check_and_clear)"
    barrier, arrays = "pto.barrier <PIPE_ALL>", {name: pointer(X) for name in ("a", "b", "out")}

    def kinds(flag):
        text = kernel(
            *loads[:2], barrier, *loads[2:], barrier, f"{product} unit_flag({flag})", store, barrier, **arrays
        )
        return {finding.kind for finding in check(text, arch="a5").findings}

    assert not kinds("check_and_set")
    assert "hang" in kinds("check_only")
