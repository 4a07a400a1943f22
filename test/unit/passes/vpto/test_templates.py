"""Each template against the tile simulator, over types, layouts and tails.

A row is a function that writes tile ops into a `Case`. `EXPANSION_SEEDS` says how many to try of each.
"""

import os

import numpy as np
import pytest
from expansion_cases import Case

from ptopy.target import DTYPES

SEEDS = int(os.environ.get("EXPANSION_SEEDS", 6))
ROWS = []
MOVABLE = ("i8", "ui8", "f16", "bf16", "i16", "f32", "ui32", "f8E5M2")
SCALES, RELU = "!pto.f8E8M0", "reluPreMode = #pto<relu_pre_mode normal_relu>"


def row(function):
    ROWS.append(function)
    return function


def block(dtype):
    return 32 // DTYPES[dtype].size


def plain_shape(c, dtype, order):
    return (c.between(1, 9), block(dtype) * c.between(1, 11))[:: 1 if order == "ND" else -1]


def boxed_shape(c):
    return c.between(32, 96, 32), c.between(32, 96, 32)


def inside(c, whole, part, steps=(1, 1)):
    return [c.number(c.between(0, most - n, step)) for most, n, step in zip(whole, part, steps, strict=True)]


@row
def load_into_vec(c):
    dtype, order, pad = c.pick(*MOVABLE), c.pick("ND", "DN"), c.between(0, 3)
    shape = plain_shape(c, dtype, order)
    valid = c.tail(*shape)
    tile = c.tile("vec", dtype, shape, valid, order, pad=pad, compared=None if pad else valid)
    c.op("tload", c.view(dtype, valid, order.lower()), tile)


@row
def store_from_vec(c):
    dtype, order = c.pick(*MOVABLE, "i64"), c.pick("ND", "DN")
    shape = plain_shape(c, dtype, order)
    valid = c.tail(*shape)
    adds = "atomicType = #pto<atomic_type atomic_add>" * (dtype in ("i8", "f16", "f32") and c.pick(0, 1))
    c.op(
        "tstore",
        c.tile("vec", dtype, shape, valid, order),
        c.view(dtype, valid, order.lower()),
        attributes=adds,
    )


@row
def views_of_many_axes(c):
    dtype, outer = c.pick(*MOVABLE), [c.between(1, 3) for _ in range(c.pick(0, 2, 3, 4))]
    rows, cols = int(np.prod(outer)), c.between(1, 64)
    tile = c.local("vec", dtype, (rows, 64), (rows, cols))
    c.op("tstore", c.op("tload", c.view(dtype, [*outer, cols]), tile), c.view(dtype, [*outer, cols]))


@row
def views_in_boxes(c):
    dtype, (down, across) = c.pick(*MOVABLE), (c.between(1, 3), c.between(2, 3))
    valid, shape = (16 * down, block(dtype) * across), (64, 4 * block(dtype))
    views = [
        c.view(dtype, (1, across, down, 16, block(dtype)), "nz", whole=(1, 4, 4, 16, block(dtype)))
        for _ in "ab"
    ]
    tile = c.op("tload", views[0], c.tile(c.pick("vec", "mat"), dtype, shape, valid, "NZ"))
    if tile.type.space == "vec":
        c.op("tstore", tile, views[1])


@row
def load_into_mat(c):
    dtype, order, shape = c.pick(*MOVABLE), c.pick("ND", "DN", "NZ", "NZ", "ZN"), boxed_shape(c)
    valid = c.tail(*shape)
    layout = c.pick("nd", "dn") if order == "NZ" else "nd" if order == "ND" else "dn"
    c.op("tload", c.view(dtype, valid, layout), c.tile("mat", dtype, shape, valid, order, compared=valid))


@row
def load_of_matrices_into_mat(c):
    dtype, outer, cols = c.pick(*MOVABLE), (c.between(2, 3), c.between(2, 20)), c.between(1, 64)
    valid = (outer[0] * outer[1], cols)
    c.op("tload", c.view(dtype, (*outer, cols)), c.tile("mat", dtype, (64, 64), valid, "NZ", compared=valid))


@row
def load_of_factors(c):
    dtype, (space, order) = c.pick("i8", "f16", "f32"), c.pick(("left", "NZ"), ("right", "ZN"))
    shape, compact = boxed_shape(c), c.pick(0, 1)
    source, valid = c.tile("mat", dtype, (128, 128), order=c.pick("NZ", "ZN")), c.tail(*shape)
    # The spare part of a transposed square is not the same rubbish.
    is_packed = compact or (
        dtype == "i8" and source.type.slayout != ("row_major" if order == "NZ" else "col_major")
    )
    valid = tuple(-(-extent // 32) * 32 for extent in valid) if is_packed else valid
    target = c.tile(space, dtype, shape, valid, order, compact=compact)
    c.op("textract", source, *inside(c, (128, 128), shape, (32, 32)), target)


def factor(c, space, dtype, shape, valid, **options):
    order = c.pick("NZ", "ZN")
    staged = c.op(
        "tload",
        c.view(dtype, valid, "nd" if order == "NZ" else "dn"),
        c.local("mat", dtype, shape, valid, order),
    )
    return c.op(
        "tmov", staged, c.local(space, dtype, shape, valid, "NZ" if space == "left" else "ZN", **options)
    )


def bias(c, dtype, given, cols, valid):
    staged = c.op("tload", c.view(given, (1, cols)), c.local("mat", given, (1, cols)))
    return c.op("tmov", staged, c.local("bias", dtype, (1, cols), (1, valid)))


@row
def products(c):
    dtype, (m, k), n = c.pick("i8", "f16", "bf16", "f32", "f8E4M3FN"), boxed_shape(c), c.between(32, 96, 32)
    wide, (rows, depth, cols) = "i32" if dtype == "i8" else "f32", c.tail(m, k, n)
    left = factor(c, "left", dtype, (m, k), (rows, depth), compact=1)
    right = factor(c, "right", dtype, (k, n), (depth, cols), compact=1)
    result = c.local("acc", wide, (m, n), (rows, cols), "NZ", compact=1)
    if c.pick(0, 1):
        c.op(
            "tmatmul.bias",
            left,
            right,
            bias(c, wide, c.pick(wide, wide if dtype == "i8" else "f16"), n, cols),
            result,
        )
    else:
        c.op("tmatmul", left, right, result)
    c.op("tmatmul.acc", result, left, right, result, attributes="accPhase = #pto<acc_phase final>")
    c.op("tstore", result, c.view(wide, (rows, cols)), attributes="stPhase = #pto<st_phase final>")


@row
def products_of_one_row(c):
    dtype, k, n = c.pick("f16", "f32"), 256, c.between(16, 48, 16)
    staged = c.op("tload", c.view(dtype, (1, 2 * k)), c.local("mat", dtype, (1, 2 * k)))
    left = c.op(
        "textract", staged, c.number(0), c.number(c.pick(0, k)), c.local("left", dtype, (1, k), order="NZ")
    )
    right, result = factor(c, "right", dtype, (k, n), (k, n)), c.local("acc", "f32", (16, n), (1, n), "NZ")
    c.op(*c.pick(("tgemv", left, right), ("tgemv.bias", left, right, bias(c, "f32", "bf16", n, n))), result)
    c.op("tstore", c.op("tgemv.acc", result, left, right, result), c.view("f32", (1, n)))


@row
def products_with_scales(c):
    dtype, m, k, n = c.pick("f8E4M3FN", "f8E5M2", "!pto.f4E2M1x2"), 64, c.between(64, 128, 64), 64
    operands, pairs = [], 2 if "f4" in dtype else 1
    for space, shape, order, layout in (
        ("left", (m, k), "ZZ", "mx_a_zz"),
        ("right", (k, n), "NN", "mx_b_nn"),
    ):
        staged = c.local("mat", dtype, shape, order="NZ") if pairs == 1 else None
        was_dynamic, c.is_dynamic = c.is_dynamic, c.is_dynamic and pairs == 1
        staged = c.op(
            "tload",
            c.view(dtype, (shape[0], shape[1] // pairs)),
            staged or c.local("mat", dtype, shape, order="NZ"),
        )
        c.is_dynamic = was_dynamic
        matrix = c.op("tmov", staged, c.local(space, dtype, shape, order="NZ" if space == "left" else "ZN"))
        groups, boxes = (64, k // 32)[:: 1 if space == "left" else -1], (1, 4, k // 64, 16, 2)
        scales = c.local("mat", SCALES, groups, order=order, fractal=32)
        c.op("tload", c.view(SCALES, boxes, layout, whole=(1, 5, 3, 16, 2)), scales)
        beside = c.op("tget_scale_addr", matrix, c.local("scaling", SCALES, groups, order=order, fractal=32))
        operands += [matrix, c.op("tmov", scales, beside)]
    result = c.local("acc", "f32", (m, n), order="NZ")
    c.op(
        *c.pick(("tmatmul.mx", *operands), ("tmatmul.mx.bias", *operands, bias(c, "f32", "f32", n, n))),
        result,
    )
    c.op("tstore", c.op("tmatmul.mx.acc", result, *operands, result), c.view("f32", (m, n)))


def conversion(c, cols):
    """The two element types, and the scale as a scalar or a table."""
    word = int(np.float32(c.pick(0.5, 3)).view("u4")) | 2 << 37 | 1 << 46
    source, target, kind = c.pick(
        *(("f32", each, None) for each in ("f32", "f16", "bf16")),
        ("i32", "i32", None),
        *(
            (one, other, kind)
            for one in ("f32", "i32")
            for other in ("i8", "f16")
            for kind in ("scalar", "table")
        ),
    )
    if kind != "table":
        return source, target, kind and c.number(word, "i64"), None
    staged = c.tile("mat", "ui64", (1, cols))
    c.arguments[staged] = np.uint64(word) + (np.arange(cols, dtype="u8") << np.uint64(18))
    return source, target, None, c.op("tmov", staged, c.local("scaling", "ui64", (1, cols)))


@row
def store_from_acc(c):
    shape = boxed_shape(c)
    source, target, word, table = conversion(c, shape[1])
    valid, width = c.tail(*shape), 32 if target == "i8" else c.pick(8, 16) if target == "f32" else 16
    form = c.pick("matrix", "matrix", "matrices", "boxes")
    valid = valid if form == "matrix" else shape
    tile = c.tile("acc", source, shape, valid, "NZ", compact=c.pick(0, 1))
    boxes = (1, shape[1] // width, shape[0] // 16, 16, width)
    if form == "boxes" and width * DTYPES[target].size == 32:
        view = c.view(target, boxes, "nz", whole=boxes)
    else:
        view = c.view(target, (2, shape[0] // 2, shape[1]) if form == "matrices" else valid)
    extra = f" fp {table} : {table.type}" if table else f", {word} : i64" if word else ""
    c.op(
        "tstore",
        tile,
        view,
        extra=extra,
        attributes=c.pick("", RELU, "atomicType = #pto<atomic_type atomic_add>"),
    )


@row
def move_from_acc(c):
    shape = boxed_shape(c)
    source, target, word, table = conversion(c, shape[1])
    space, order = c.pick(("vec", "ND"), ("vec", "DN"), ("vec", "NZ"), ("mat", "NZ"))
    space, order = ("vec", "ND") if target == "i32" else (space, order)
    valid = c.tail(*shape)
    scale = word or table
    c.op(
        "tmov",
        c.tile("acc", source, shape, valid, "NZ"),
        c.tile(space, target, shape, valid, order, compared=valid),
        extra=f", {scale} : {scale.type}" if scale else "",
        attributes=c.pick("", RELU),
    )


@row
def windows_of_acc(c):
    target, (space, order), whole, part = (
        c.pick("f16", "f32"),
        c.pick(("vec", "ND"), ("mat", "NZ")),
        (64, 96),
        (32, 32),
    )
    target, corner = "f16" if space == "mat" else target, inside(c, whole, part, (16, 16))
    if c.pick(0, 1):
        valid = c.tail(*part)
        window = c.tile(space, target, part, valid, order, compared=valid)
        c.op("textract", c.tile("acc", "f32", whole, order="NZ"), *corner, window)
    else:
        c.op(
            "tinsert",
            c.tile("acc", "f32", part, order="NZ"),
            *corner,
            c.tile(space, target, whole, order=order),
        )


@row
def move_within_vec(c):
    dtype = c.pick(*MOVABLE[:-1])
    shape = plain_shape(c, dtype, "ND")
    c.op("tmov", c.tile("vec", dtype, shape, c.tail(*shape)), c.tile("vec", dtype, shape, c.tail(*shape)))


@row
def move_into_boxes(c):
    dtype, shape = c.pick("i8", "f16", "f32"), boxed_shape(c)
    valid = (c.between(shape[0] - 15, shape[0]), c.tail(shape[1])[0])
    c.op("tmov", c.tile("vec", dtype, shape, valid), c.tile("vec", dtype, shape, valid, "NZ", compared=valid))


@row
def windows_within_vec(c):
    dtype, whole = c.pick("i8", "f16", "f32"), (12, 416)
    part = (c.between(1, 8), c.between(32, 352, 32))
    small, large = c.tile("vec", dtype, part, c.tail(*part)), c.tile("vec", dtype, whole)
    corner = inside(c, whole, part, (1, c.pick(1, 32)))
    c.op(*c.pick(("textract", large, *corner, small), ("tinsert", small, *corner, large)))


@row
def insertion_of_boxes(c):
    dtype, whole, part = c.pick("i8", "f16", "f32"), (64, 128), (32, 64)
    small = c.tile("vec", dtype, part, (c.between(1, 32), c.pick(32, 64)), "NZ")
    large = c.tile(c.pick("mat", "vec"), dtype, whole, order="NZ")
    c.op("tinsert", small, *inside(c, whole, part, (1, 32)), large)


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("write", ROWS, ids=lambda function: function.__name__)
def test_expansion_keeps_the_meaning(write, seed):
    case = Case(seed)
    write(case)
    case.check()
