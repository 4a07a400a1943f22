"""Each template of a Vector op against the tile simulator, as in `test_templates.py`.

Each op and type is a test of its own. `EXPANSION_SEEDS` says how many shapes to try of each.
"""

import os
from itertools import product

import numpy as np
import pytest
from expansion_cases import Case

from ptopy.dialects.pto.gather import MASK_PATTERNS
from ptopy.sim.dtypes import numpy_dtype
from ptopy.target import DTYPES

SEEDS = int(os.environ.get("EXPANSION_SEEDS", 1))
ROWS = []
WORDS, WIDE = "i16 ui16 i32 ui32", "i64 ui64"
INTEGERS, FLOATS = f"i8 ui8 {WORDS}", "f16 f32"
MOVABLE = f"{INTEGERS} bf16 {FLOATS}"
SOME = f"i8 ui16 {WIDE} bf16 f32"  # of each width, sign and kind
RELATIONS = ("eq", "ne", "lt", "le", "gt", "ge")
PRECISIONS = {"tdivs": "div", "trowexpanddiv": "div", "tcolexpanddiv": "div", "tpows": "pow"}


def row(*lists):
    """A test for each choice of one word from each list."""

    def register(function):
        for words in product(*(each.split() for each in lists)):
            ROWS.append(pytest.param(function, words, len(ROWS), id="-".join((function.__name__, *words))))
        return function

    return register


def size(dtype):
    return DTYPES[dtype].size


def extents(c, dtype="f32", registers=2.5):
    """A valid shape with a tail, of up to a few registers."""
    most = int(256 * registers) // min(size(dtype), 4)
    return c.between(1, 3), c.pick(c.between(1, most), c.between(1, most), most // 32 * 32)


def vec(c, dtype, valid, order="ND", data=None, **options):
    """A tile with room to spare, so that pitches differ."""
    lines, length = valid[:: 1 if order == "ND" else -1]
    shape = (lines + c.pick(0, 1), (-(-length // 32) + c.pick(0, 1)) * 32)[:: 1 if order == "ND" else -1]
    return c.tile("vec", dtype, options.pop("shape", shape), valid, order, data=data or c.varied, **options)


def alike(c, valid, *dtypes, data=None):
    shape = (valid[0], -(-valid[1] // 32) * 32)
    return [vec(c, dtype, valid, shape=shape, data=data) for dtype in dtypes]


def column(c, dtype, rows, **options):
    return vec(c, dtype, (rows, 1), "DN", shape=(32, 1), **options)


def between(c, least, most):
    return lambda dtype, count: c.rng.integers(least, most + 1, count).astype(numpy_dtype(dtype))


def scalar(c, dtype, number=None):
    number = c.varied(dtype, 1).item() if number is None else number
    return c.number(f"{number:.9e}" if DTYPES[dtype].is_float and not c.is_dynamic else number, dtype)


def precise(name):
    return f"precisionType = #pto<{PRECISIONS.get(name, name[1:])}_precision high_precision>"


@row("tadd tsub tmax tmin", SOME)
@row("tmul", f"{WORDS} {WIDE} bf16 {FLOATS}")
@row("tdiv trem", f"{WORDS} {WIDE} {FLOATS}")
@row("tfmod", f"{WORDS} {FLOATS}")
@row("tand tor txor", "i8 ui16 i32")
def two_tiles(c, name, dtype):
    valid = extents(c, dtype, 1.3 if size(dtype) == 8 else 2.5)
    c.tolerance, first = 0, vec(c, dtype, valid)
    c.op(name, first, vec(c, dtype, valid), c.pick(first, vec(c, dtype, valid)))


@row("tadds tsubs tmuls tmaxs tmins", "i8 ui16 i32 ui64 bf16 f32")
@row("tdivs trems", f"{WORDS} i64 {FLOATS}")
@row("tfmods", "i16 ui32 f16")
@row("tands tors txors", "ui8 i16 i32")
@row("tlrelu", FLOATS)
def tile_and_scalar(c, name, dtype):
    valid, c.tolerance = extents(c, dtype, 1.3), 0
    operands = [vec(c, dtype, valid), scalar(c, dtype)]
    c.op(name, *operands[:: c.pick(1, -1) if name == "tdivs" else 1], vec(c, dtype, valid))


@row("ui8 i64 bf16 f32", "i1 i8 ui16 index f16 f32")
def scalar_of_another_type(c, dtype, given):
    c.op("texpands", scalar(c, given, 1 if given == "i1" else 101), vec(c, dtype, extents(c, dtype)))


@row("tshl tshr tshls tshrs", f"i8 ui16 i32 {WIDE}")
def shifts(c, name, dtype):
    valid, counts = extents(c, dtype), between(c, 0, DTYPES[dtype].bits - 1)
    count = (
        scalar(c, "i32", counts("i32", 1).item()) if name.endswith("s") else vec(c, dtype, valid, data=counts)
    )
    c.op(name, vec(c, dtype, valid), count, vec(c, dtype, valid))


@row("tabs", f"i8 i16 i32 {FLOATS}")
@row("tneg", "i8 i16 ui16 i32 ui32 f16 bf16 f32")
@row("tnot", "i8 ui16 i32")
@row("trelu trecip", f"i32 {FLOATS}")
@row("texp tlog tsqrt trsqrt", FLOATS)
def one_tile(c, name, dtype):
    valid, c.tolerance = extents(c, dtype), 0
    c.op(name, vec(c, dtype, valid), vec(c, dtype, valid))


@row("DN NZ")
def other_layouts(c, order):
    valid = (32, 32) if order == "NZ" else c.tail(32, 32)
    c.is_dynamic &= order == "DN"
    source, target = (c.tile("vec", "f32", (32, 32), valid, order) for _ in "ab")
    c.op("tmuls", source, scalar(c, "f32"), c.op("texpands", scalar(c, "f32"), target))


@row("taddc tsubc taddsc tsubsc", "i8 i64 f16")
@row("tprelu taxpy", FLOATS)
def compounds(c, name, dtype):
    a, b, other, dst = alike(
        c, extents(c, dtype), *[dtype] * 3, c.pick(dtype, "f32") if name == "taxpy" else dtype
    )
    operands = {"tprelu": [b], "taxpy": [scalar(c, dtype)]}.get(
        name, [scalar(c, dtype) if "sc" in name else b, other]
    )
    c.tolerance = 0
    c.op(name, a, *operands, dst)


@row("tpow", f"{INTEGERS} {FLOATS}")
def powers(c, name, dtype):
    valid, c.tolerance = extents(c, dtype, 0.5), 64 if dtype == "f32" else 1
    exponents = between(c, 0 if DTYPES[dtype].unsigned else -3, 7)
    c.op(name, *(vec(c, dtype, valid, data=data) for data in (None, exponents, None)))


@row("tdiv texp tlog tsqrt trecip trem tfmod tpow", FLOATS)
@row("tpow", "bf16")
def precise_forms(c, name, dtype):
    count = 3 if name in ("tdiv", "trem", "tfmod", "tpow") else 2
    c.tolerance = {"tpow": 5 if dtype == "f32" else 1, "texp": 2, "tlog": 2, "tdiv": 1, "trecip": 1}.get(
        name, 0
    )
    c.op(name, *alike(c, (4, 128), *[dtype] * count, data=c.wild), attributes=precise(name))


@row(f"{MOVABLE} i64", f"{INTEGERS} i64 {FLOATS}")
@row(f"i8 ui16 {FLOATS}", "bf16")
@row("f8E4M3FN f8E5M2 !pto.hif8", "f32")
@row("f32", "f8E4M3FN f8E5M2 !pto.hif8")
def conversions(c, source, target):
    mode = c.pick("NONE", "RINT", "ROUND", "FLOOR", "CEIL", "TRUNC", "ODD")
    options = f" {{rmode = #pto<round_mode {mode}>, satmode = #pto<saturation_mode {c.pick('ON', 'OFF')}>}}"
    data, c.tolerance = between(c, 0, 0x6E) if "hif8" in source else None, 0
    valid = extents(c, source)
    c.op("tcvt", *alike(c, valid, source, data=data), *alike(c, valid, target), inside=options)


@row("f32 f16 bf16", "f32 f16 bf16 i8 i32")
@row("f32", "f8E4M3FN f8E5M2")
def saturation_of_special_values(c, source, target):
    tiles, c.tolerance = [*alike(c, (2, 64), source, data=c.wild), *alike(c, (2, 64), target)], 0
    c.op("tcvt", *tiles, inside=" {rmode = #pto<round_mode RINT>, satmode = #pto<saturation_mode ON>}")


@row("ON OFF")
def conversions_under_another_mode(c, mode):
    word, options = (3 if mode == "ON" else 2) << 59, f" {{satmode = #pto<saturation_mode {mode}>}}"
    c.lines.append(f"pto.set_ctrl {c.constant(word, 'i64')} : i64")
    c.op("tcvt", *alike(c, (2, 64), "i32", "i16"), inside=options)
    after, place = c.make("pto.get_ctrl : i64", "i64"), c.argument("!pto.ptr<i64>", np.zeros(1, "i8"))
    c.lines.append(f"pto.store_scalar {after}, {place}[{c.constant(0)}] : {place.type}, i64")


@row("!pto.f4E2M1x2 !pto.f4E1M2x2", "to from")
def conversions_of_pairs(c, dtype, way):
    pairs = c.between(1, 160)
    tiles = vec(c, "bf16", (2, 2 * pairs), shape=(2, 320)), vec(c, dtype, (2, pairs), shape=(2, 160))
    c.op("tcvt", *tiles[:: 1 if way == "to" else -1])


@row("trowexpand tcolexpand", "i8 f16 f32 i64")
def expansions(c, name, dtype):
    rows, cols = valid = extents(c, dtype)
    source = column(c, dtype, rows) if name == "trowexpand" and c.pick(0, 1) else None
    c.op(
        name, source or vec(c, dtype, (rows, 1) if name == "trowexpand" else (1, cols)), vec(c, dtype, valid)
    )


@row("sub mul div", "ui8 bf16 f32", "column block row")
@row("add max min", "i16", "column row")
@row("expdif", FLOATS, "column block row")
def broadcasts(c, name, dtype, form):
    (rows, cols), block, c.tolerance = extents(c, dtype), 32 // size(dtype), 0
    cols += cols == block
    whole, dst = alike(c, (rows, cols), dtype, dtype)
    if form == "row":
        c.op(f"tcolexpand{name}", whole, vec(c, dtype, (1, cols)), dst)
        return
    spread = column(c, dtype, rows) if form == "column" else vec(c, dtype, (rows, block), shape=(rows, block))
    c.op(f"trowexpand{name}", *(whole, spread)[:: c.pick(1, -1) if cols > block else 1], dst)


@row("sum max min", f"i16 i32 {FLOATS} {WIDE}")
@row("prod", f"i16 i32 {FLOATS}")
@row("max min", "i8 ui8")
def row_reductions(c, name, dtype):
    rows, _ = valid = extents(c, dtype)
    signs = lambda dtype, count: c.rng.choice([1] * 40 + [-1, 2], count).astype(numpy_dtype(dtype))  # noqa: E731
    data = signs if name == "prod" else c.data if name == "sum" and dtype in FLOATS else None
    c.op(
        f"trow{name}",
        vec(c, dtype, valid, data=data),
        c.pick(column(c, dtype, rows), vec(c, dtype, (rows, 1))),
    )


@row("sum max min", SOME)
@row("prod", f"{WORDS} bf16 {FLOATS}")
def column_reductions(c, name, dtype):
    valid, c.tolerance = (c.between(1, 7), extents(c, dtype)[1]), 0
    c.op(
        f"tcol{name}",
        vec(c, dtype, valid, data=c.data if dtype == "f32" else None),
        vec(c, dtype, (1, valid[1])),
    )


@row("1 2 3 7 12 21", "constant dynamic")
def sums_in_pairs(c, rows, extent):
    c.is_dynamic, valid = extent == "dynamic", (int(rows), extents(c)[1])
    source, tmp = vec(c, "f32", valid, shape=(24, 160)), vec(c, "f32", (12, 160), compared=(0, 0))
    c.op("tcolsum", source, tmp, vec(c, "f32", (1, valid[1])), inside=" {isBinary = true}")


@row("trowargmax trowargmin", f"{WORDS} bf16 {FLOATS}")
@row("tcolargmax tcolargmin", f"{INTEGERS} {FLOATS}")
def places_of_extremes(c, name, dtype):
    rows, cols = valid = (c.between(1, 5), extents(c)[1])
    data = c.pick(c.data, c.wild if DTYPES[dtype].is_float else c.varied)
    c.op(name, vec(c, dtype, valid, data=data), vec(c, "i32", (rows, 1) if "row" in name else (1, cols)))


def partial_shapes(c, dtype):
    valid = (c.between(1, 5), extents(c, dtype)[1])
    return [*(valid, c.tail(*valid))[:: c.pick(1, -1)], valid]


@row("tpartadd tpartmul tpartmax tpartmin", "i8 ui16 bf16 f32")
@row("tpartadd tpartmax", "i64")
def partial_ops(c, name, dtype):
    c.tolerance = 0
    c.op(name, *(vec(c, dtype, valid) for valid in partial_shapes(c, dtype)))


@row("tpartargmax tpartargmin", "f16,i16 f16,ui32 f32,i32")
def partial_ops_with_places(c, name, dtypes):
    first, second, dst = (
        alike(c, valid, *dtypes.split(","), data=c.data) for valid in partial_shapes(c, "f16")
    )
    c.op(name, first[0], second[0], first[1], second[1], *dst, outs=2)


@row("tcmp tcmps", SOME)
def comparisons(c, name, dtype):
    rows, cols = valid = extents(c, dtype, 3.5)
    first, second = alike(c, valid, dtype, dtype, data=c.pick(c.data, c.varied))
    other, mode = second if name == "tcmp" else scalar(c, dtype, 2), f"#pto<cmp {c.pick(*RELATIONS)}>"
    c.op(name, first, other, vec(c, "ui8", (rows, -(-cols // 8))), inside=f" {{cmpMode = {mode}}}")


@row("tsel tsels", "i8 i16 f16 f32 i64")
def selections(c, name, dtype):
    rows, cols = valid = extents(c, dtype, 1 if (name, dtype) == ("tsel", "i8") else 3.5)
    first, second, dst = alike(c, valid, *[dtype] * 3)
    mask = vec(c, "ui8" if name == "tsel" else c.pick("ui8", "ui32"), (rows, -(-cols // 8)))
    c.op(name, mask, first, second if name == "tsel" else scalar(c, dtype), dst)


@row("i8 f16 bf16 f32")
def fills_of_mat(c, dtype):
    c.op("texpands", scalar(c, dtype), c.tile("mat", dtype, (32, 64), order="NZ"))
    tile = c.tile("mat", dtype, (48, 96), c.tail(48, 96), "NZ", pad=1)
    c.op("tfillpad", tile, tile)


@row("i8 ui16 f16 f32 f8E4M3FN f8E5M2 !pto.hif8", "copy in-place")
def padding(c, dtype, way):
    shape, pad = (4, c.pick(32, 96, 288)), c.between(1, 3)
    source = vec(c, dtype, c.tail(*shape), shape=shape, pad=pad)
    larger = c.pick(shape, (5, 320))
    c.op("tfillpad", source, source if way == "in-place" else vec(c, dtype, larger, shape=larger, pad=pad))


@row(WORDS, "scalar vector")
def ramps(c, dtype, unit):
    tmp = [vec(c, "f32", (1, 512), compared=(0, 0))] * (unit == "vector")
    dst = vec(c, dtype, (1, cols := extents(c, dtype)[1]), shape=(1, -(-cols // 32) * 32))
    c.op("tci", scalar(c, dtype), *tmp, dst, attributes=f"descending = {c.pick('true', 'false')}")


@row("i8 f16 ui32 i64", "0 1")
def triangles(c, dtype, is_upper):
    valid = (c.between(1, 5), extents(c, dtype)[1])
    dst = vec(c, dtype, valid, shape=(5, 768), compared=valid)
    c.op(
        "ttri", c.number(c.between(-4, valid[1]), "i32"), dst, inside=f" {{upperOrLower = {is_upper} : i32}}"
    )


@row("7 10")
def random_bits(c, rounds):
    words = [c.number(c.pick(-1, -3, c.between(0, 1 << 30)), "i32") for _ in range(6)]
    c.op("trandom", *words, vec(c, "ui32", extents(c, registers=6)), inside=f" {{rounds = {rounds} : i32}}")


@row("i8 f16 f32")
def transposes(c, dtype):
    valid = (c.between(1, 150), c.between(1, 5))[:: c.pick(1, -1)]
    c.op("ttrans", vec(c, dtype, valid), vec(c, dtype, valid[::-1]))


@row("i8 f16 f32", "tconcat tconcatidx")
def concats(c, dtype, name):
    rows, left, right = 1 if dtype == "i8" else 3, c.pick(32, c.between(1, 90)), c.between(1, 90)
    lengths = [vec(c, "i16", (rows, 1), data=between(c, -4, 200)) for _ in "ab"] * (name == "tconcatidx")
    dst = vec(c, dtype, (rows, left + right), shape=(rows, 192))
    c.op(name, vec(c, dtype, (rows, left)), vec(c, dtype, (rows, right)), *lengths, dst)


@row("i8 f16 f32", "tinterleave tdeinterleave halves")
def interleaves(c, dtype, name):
    rows, half = c.between(1, 3), c.between(1, 150)
    tiles = alike(c, (rows, 2 * half), *[dtype] * 4)
    if name == "halves":
        name, tiles = "tdeinterleave", [tiles[0], *alike(c, (rows, half), dtype, dtype)]
    c.op(name, *tiles, outs=2)


@row("0 1", "constant dynamic")
def deinterleaving_in_place(c, place, extent):
    c.is_dynamic = extent == "dynamic"
    first, second, other = alike(c, (2, 160), *["f32"] * 3)
    c.op("tdeinterleave", first, second, *(first, other)[:: 1 if place == "0" else -1], outs=2)


@row("ui8 f16 i32")
def single_elements(c, dtype):
    source, target = (vec(c, dtype, (2, 32)) for _ in "ab")
    value = c.make(f"pto.tgetval ins({source}, {c.number(37)} : {source.type}, index) outs : {dtype}", dtype)
    c.op("tsetval", c.number(c.between(0, 63)), value, target)


@row("i8,i16 f16,ui16 f16,i32 f32,ui32 i64,i32")
def gathers(c, dtypes):
    (dtype, index), valid = dtypes.split(","), extents(c)
    c.op(
        "tgather", vec(c, dtype, (4, 64)), vec(c, index, valid, data=between(c, 0, 255)), vec(c, dtype, valid)
    )


@row("i8,i16 f16,ui16 f32,ui32 i64,i32")
def scatters(c, dtypes):
    (dtype, index), valid = dtypes.split(","), extents(c)
    c.op(
        "tscatter",
        vec(c, dtype, valid),
        vec(c, index, valid, data=between(c, 0, 255)),
        vec(c, dtype, (4, 160)),
    )


@row("tgather tscatter", "i8 f16 f32", "row col")
def under_masks(c, name, dtype, axis):
    pattern, (rows, cols) = c.pick(*MASK_PATTERNS), extents(c)
    step = MASK_PATTERNS[pattern][1]
    large = (rows, cols * step) if axis == "row" else (rows * step, cols)
    tiles = vec(c, dtype, large), vec(c, dtype, (rows, cols))
    if name == "tgather" and axis == "col":
        tiles = tiles[0], vec(c, dtype, large, compared=(rows, cols))
    options = {"inside": f", {{maskPattern = #pto.mask_pattern<{pattern}>}}", "extra": f', "{axis}"'}
    c.op(name, *tiles[:: 1 if name == "tgather" else -1], **options)


@row("i16 f16 ui32 f32", "eq gt")
def gathers_of_places(c, dtype, mode):
    rows, _ = valid = extents(c)
    ins = vec(c, dtype, valid, data=c.data), scalar(c, dtype, 3), vec(c, "ui8", (1, 32))
    options = f"cmpMode = #pto<cmp {mode}>, offset = 5 : i32"
    c.op("tgather", *ins, vec(c, "i32", valid), vec(c, "i32", (1, rows)), attributes=options, outs=2)


@row("i8 f16 f32")
def gathers_of_blocks(c, dtype):
    rows, _ = valid = extents(c, dtype)
    starts = vec(c, "ui32", (rows, 32), data=lambda dtype, count: between(c, 0, 7)(dtype, count) * 32)
    c.op("tgatherb", vec(c, dtype, (4, 64)), starts, vec(c, dtype, valid))


@row("ui16,0 ui16,1 ui32,0 ui32,1 ui32,2 ui32,3")
def histograms(c, form):
    (dtype, byte), (rows, cols) = form.split(","), extents(c)
    ones = lambda dtype, count: between(c, 0, 2)("ui8", count * size(dtype)).view(numpy_dtype(dtype))  # noqa: E731
    source, higher = vec(c, dtype, (rows, cols), data=c.pick(ones, ones, None)), max(3 - int(byte), 1)
    shape = (higher, source.type.cols)
    wanted = (
        column(c, "ui8", rows, data=ones)
        if dtype == "ui16"
        else vec(c, "ui8", (higher, cols), shape=shape, data=ones)
    )
    c.op(
        "thistogram",
        source,
        wanted,
        vec(c, "ui32", (rows, 256), shape=(rows, 256)),
        attributes=f"byte = {byte} : i32",
    )


@row(FLOATS, "whole tail")
def sorts(c, dtype, form):
    rows, cols = c.between(1, 3), c.between(32, 96, 32) - (form == "tail") * c.between(1, 31)
    places = vec(c, "ui32", (c.pick(1, rows), cols), data=lambda _, count: np.arange(count, dtype="u4"))
    tmp, valid = vec(c, dtype, (1, 96), compared=(0, 0)), (rows, cols * 8 // size(dtype))
    c.op(
        "tsort32",
        vec(c, dtype, (rows, cols)),
        places,
        tmp,
        vec(c, dtype, valid, shape=(3, 384), compared=valid),
    )


@row(FLOATS, "1 2 3 4")
def merges(c, dtype, count):
    def line(cols, **options):
        return vec(c, dtype, (1, cols), shape=(1, cols), **options)

    if count == "1":
        c.op("tmrgsort", line(512), c.number(c.pick(64, 128), "i32"), line(512))
        return
    lists, tmp, dst = (
        [line(c.pick(64, 128)) for _ in range(int(count))],
        line(512, compared=(0, 0)),
        line(128),
    )
    counts = c.make("arith.constant dense<0> : vector<4xi16>", "vector<4xi16>")
    c.op("tmrgsort", *lists, tmp, dst, counts, inside=" {exhausted = false}", outs=2)


@row("i8 ui8")
def quantization(c, dtype):
    rows, _ = valid = extents(c)
    values, kind = (
        [column(c, "f32", rows) for _ in range(1 + (dtype == "ui8"))],
        "SYM" if dtype == "i8" else "ASYM",
    )
    options = f"quant_type = #pto<quant_type INT8_{kind}>"
    c.op("tquant", vec(c, "f32", valid), *values, vec(c, dtype, valid), attributes=options)


@row("i8 i16")
def dequantization(c, dtype):
    rows, _ = valid = extents(c)
    dst = vec(c, "f32", valid, shape=(rows, 192), compared=valid)
    c.op("tdequant", vec(c, dtype, valid), column(c, "f32", rows), column(c, "f32", rows), dst)


@row("f32,i8 f16,i8 bf16,i8 f16,!pto.f4E2M1x2 bf16,!pto.f4E2M1x2", "0 1")
def mx_quantization(c, dtypes, axis):
    (source, target), c.is_dynamic, c.tolerance = dtypes.split(","), False, 0
    (rows, cols), pack = ((64, 64) if axis == "0" else (3, 128)), 1 if target == "i8" else 2
    groups = (2, cols) if axis == "0" else (1, 12)
    exponents, options = groups, f"grpAxis = #pto<mx_group_axis axis{axis}>"
    options += f", quant_type = #pto<quant_type {'MXFP8' if pack == 1 else 'MXFP4_E2M1'}>"
    if axis == "0" and source == "bf16":
        exponents, options = (1, 2 * cols), f"{options}, interleave = true"
    is_nv = (axis == "0" or source == "f32") and c.pick(0, 1)
    results = [vec(c, target, (rows, cols // pack), shape=(rows, cols // pack))]
    for dtype, valid in (("ui8", exponents), (source, groups), (source, groups)):
        results.append(vec(c, dtype, valid, shape=valid if axis == "0" else (1, 128)))
    if is_nv:
        options += ", quantScaleAlg = #pto<quant_scale_alg nv>"
    elif (axis, pack) == ("1", 1):
        results.append(vec(c, "ui8", (1, 64)))
        options += ", storeMode = #pto<vec_store_mode nz>"
    given = vec(c, source, (rows, cols), shape=(rows, cols))
    c.op("tquant.mx", given, *results, attributes=options, outs=len(results))


@row("0 1")
def packing_of_exponents(c, axis):
    valid, c.is_dynamic = (4, 32) if axis == "0" else (c.between(1, 32), 32), False
    source, tmp = vec(c, "ui8", valid, shape=(32, 32)), vec(c, "ui8", (4, 32), compared=(0, 0))
    dst = c.tile("vec", "ui8", (32, 32), valid[::-1] if axis == "0" else valid, "ZZ", fractal=32)
    c.op(
        "tmov",
        source,
        dst,
        extra=f", {tmp} : {tmp.type}",
        attributes=f"grpAxis = #pto<mx_group_axis axis{axis}>",
    )


@row("i8 f16 f32")
def rows_into_column_strips(c, dtype):
    c.op("tmov", c.tile("vec", dtype, (64, 32), data=c.varied), c.tile("vec", dtype, (64, 32), order="ZN"))


@row("trowsum tcolmax trowargmax tcolargmin tcolexpand trowexpand ttrans tpartadd tfillpad", "0 1")
def empty_tiles(c, name, axis):
    valid, c.is_dynamic = (0, 32)[:: 1 if axis == "0" else -1], True
    kept = {"trow": (valid[0], 1), "tcol": (1, valid[1])}.get(name[:4], valid)
    shapes = [valid, (32, 32)] if name == "tfillpad" else [kept, valid] if "expand" in name else [valid, kept]
    tiles = [vec(c, "i32", each, shape=(32, 32), pad=1) for each in shapes]
    c.op(name, *tiles[:1] * (name == "tpartadd"), *tiles)


@row("i8 f32")
def prefetches(c, dtype):
    c.op(
        "tprefetch",
        c.view(dtype, (c.between(1, 9), c.between(1, 80))),
        vec(c, dtype, (4, 32), compared=(0, 0)),
    )


@row("mgather mscatter", "row elem", "i8 f32")
@row("mscatter", "row elem", "ui32")
def tables(c, name, form, dtype):
    rows, cols = valid = (c.between(1, 40), c.between(2, 6))[:: c.pick(1, -1) if form == "row" else 1]
    count = 6 if form == "row" else 6 * cols
    indices = vec(c, "i32", (1, rows) if form == "row" else valid, data=between(c, -1, count + 1))
    table, options = c.view(dtype, (6, cols), whole=(6, cols)), f"coalesce = #pto<coalesce {form}>"
    if name == "mgather":
        options += f", gatherOob = #pto<gather_oob {c.pick('clamp', 'wrap', 'zero')}>"
        c.op(name, table, indices, vec(c, dtype, valid), attributes=options)
        return
    options += f", scatterOob = #pto<scatter_oob {c.pick('clamp', 'wrap', 'skip')}>"
    options += (
        f", scatterAtomicOp = #pto<scatter_atomic_op {c.pick('add', 'max') if dtype == 'ui32' else 'none'}>"
    )
    options += ", scatterConflict = #pto<scatter_conflict last>"
    c.op(name, vec(c, dtype, valid), indices, table, attributes=options)


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize(("write", "words", "number"), ROWS)
def test_expansion_keeps_the_meaning(write, words, number, seed):
    case = Case(number + 1001 * seed)
    write(case, *words)
    case.check()
