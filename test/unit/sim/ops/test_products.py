"""What the matrix products compute."""

import ml_dtypes
import numpy as np
import pytest
from simulate import run_op, tile

NZ = {"blayout": "col_major", "slayout": "row_major"}


def small(seed, shape, dtype, low=-4, high=5):
    return np.random.default_rng(seed).integers(low, high, shape).astype(dtype)


def product(kind, addend, factors, arch, **tiles):
    names = {"": factors, ".acc": ["c", *factors], ".bias": [*factors, "bias"]}[addend]
    values, types = (", ".join(sigil + name for name in names) for sigil in "%$")
    return run_op(f"pto.{kind}{addend} ins({values} : {types}) outs(%c : $c)", arch, **tiles)["c"]


@pytest.mark.parametrize("addend", ["", ".acc", ".bias"])
@pytest.mark.parametrize(("kind", "m"), [("tmatmul", 5), ("tgemv", 1)])
@pytest.mark.parametrize(("dtype", "wide"), [(np.int8, np.int32), (ml_dtypes.bfloat16, np.float32)])
def test_product_of_the_valid_parts(kind, m, addend, dtype, wide):
    a, b = small(0, (16 if m > 1 else 1, 64), dtype, -128, 128), small(1, (64, 32), dtype, -128, 128)
    c, bias = small(2, (16, 32), wide), small(3, (1, 32), wide)
    out = product(
        kind,
        addend,
        ["a", "b"],
        "a3",
        a=tile(a, "left", valid=(m, 40), slayout="row_major"),
        b=tile(b, "right", valid=(40, 32), slayout="col_major"),
        c=tile(c, "acc", valid=(m, 32), fractal=1024, **NZ),
        bias=tile(bias, "bias"),
    )
    extra = {"": 0, ".acc": c[:m], ".bias": bias}[addend]
    assert (out[:m] == a[:m, :40].astype(np.int64) @ b[:40].astype(np.int64) + extra).all()


def test_a_product_over_nothing_warns():
    with pytest.warns(UserWarning, match="a K of at least 1"):
        product(
            "tmatmul",
            "",
            ["a", "b"],
            "a3",
            a=tile(np.ones((16, 16), "f2"), "left", valid=(16, 0), slayout="row_major"),
            b=tile(np.ones((16, 16), "f2"), "right", valid=(0, 16), slayout="col_major"),
            c=tile(np.ones((16, 16), "f4"), "acc", fractal=1024, **NZ),
        )


@pytest.mark.parametrize("addend", ["", ".acc", ".bias"])
@pytest.mark.parametrize(("kind", "m"), [("tmatmul.mx", 16), ("tgemv.mx", 1)])
def test_each_group_along_k_has_its_scale(kind, m, addend):
    a, b = small(0, (m, 64), ml_dtypes.float8_e4m3fn), small(1, (64, 32), ml_dtypes.float8_e5m2)
    sa, sb = 2.0 ** small(2, (m, 2), int, -2, 3), 2.0 ** small(3, (2, 32), int, -2, 3)
    c, bias = small(4, (m, 32), np.float32), small(5, (1, 32), np.float32)
    exponent = ml_dtypes.float8_e8m0fnu
    out = product(
        kind,
        addend,
        ["a", "sa", "b", "sb"],
        "a5",
        a=tile(a, "left", **NZ),
        sa=tile(sa.astype(exponent), "scaling", slayout="row_major", fractal=32),
        b=tile(b, "right", slayout="col_major"),
        sb=tile(sb.astype(exponent), "scaling", blayout="col_major", slayout="col_major", fractal=32),
        c=tile(c, "acc", fractal=1024, **NZ),
        bias=tile(bias, "bias"),
    )
    groups = a.astype(float).reshape(m, 2, 32), b.astype(float).reshape(2, 32, 32)
    wanted = np.einsum("mgk,gkn,mg,gn->mn", *groups, sa, sb)
    assert (out == wanted + {"": 0, ".acc": c, ".bias": bias}[addend]).all()


def test_scales_bound_to_one_matrix_share_their_bytes():
    layout = {"slayout": "row_major", "fractal": 32}
    twos = np.full((16, 2), 2).astype(ml_dtypes.float8_e8m0fnu)
    ones = np.ones((16, 2)).astype(twos.dtype)
    out = run_op(
        """pto.tget_scale_addr ins(%a : $a) outs(%sa : $sa)
        pto.tget_scale_addr ins(%a : $a) outs(%other : $other)
        pto.tmov ins(%twos : $twos) outs(%other : $other)
        pto.tmatmul.mx ins(%a, %sa, %b, %sb : $a, $sa, $b, $sb) outs(%c : $c)""",
        "a5",
        a=tile(np.ones((16, 64), ml_dtypes.float8_e5m2), "left", **NZ),
        sa=tile(ones, "scaling", **layout),
        other=tile(ones, "scaling", **layout),
        twos=tile(twos, "mat", **layout),
        b=tile(np.ones((64, 16), ml_dtypes.float8_e5m2), "right", slayout="col_major"),
        sb=tile(ones.T.copy(), "scaling", blayout="col_major", slayout="col_major", fractal=32),
        c=tile(np.zeros((16, 16), np.float32), "acc", fractal=1024, **NZ),
    )
    assert (out["c"] == 128).all()


def test_a_binding_takes_effect_before_the_move_that_fills_its_tile():
    """The right factor is only defined after its scales are moved."""
    left, right = {"slayout": "row_major"}, {"blayout": "col_major", "slayout": "col_major"}
    twos = np.full((16, 2), 2).astype(ml_dtypes.float8_e8m0fnu)
    ones = np.ones((64, 16), ml_dtypes.float8_e5m2)
    out = run_op(
        """%sa = pto.alloc_tile : $sa_like
        %sb = pto.alloc_tile : $sb_like
        pto.tmov ins(%ma : $ma) outs(%sa : $sa_like)
        pto.tmov ins(%mb : $mb) outs(%sb : $sb_like)
        %b = pto.alloc_tile : $b_like
        pto.tmov ins(%m : $m) outs(%b : $b_like)
        pto.tget_scale_addr ins(%a : $a) outs(%sa : $sa_like)
        pto.tget_scale_addr ins(%b : $b_like) outs(%sb : $sb_like)
        pto.tmatmul.mx ins(%a, %sa, %b, %sb : $a, $sa_like, $b_like, $sb_like) outs(%c : $c)""",
        "a5",
        a=tile(ones.T.copy(), "left", **NZ),
        m=tile(ones, "mat", slayout="col_major"),
        b_like=tile(ones, "right", slayout="col_major"),
        ma=tile(twos, "mat", fractal=32, **left),
        mb=tile(twos.T.copy(), "mat", fractal=32, **right),
        sa_like=tile(twos, "scaling", fractal=32, **left),
        sb_like=tile(twos.T.copy(), "scaling", fractal=32, **right),
        c=tile(np.zeros((16, 16), np.float32), "acc", fractal=1024, **NZ),
    )
    assert (out["c"] == 256).all()


def test_a_short_product_packs_its_boxes():
    a, b = small(0, (32, 16), np.float16), small(1, (16, 32), np.float16)
    out = product(
        "tmatmul",
        "",
        ["a", "b"],
        "a3",
        a=tile(a, "left", valid=(16, 16), slayout="row_major"),
        b=tile(b, "right", slayout="col_major"),
        c=tile(np.zeros((32, 32), np.float32), "acc", valid=(16, 32), fractal=1024, **NZ),
    )
    wanted = a[:16].astype(np.float32) @ b
    assert (out[:, :16] == np.vstack(np.hsplit(wanted, 2))).all()
