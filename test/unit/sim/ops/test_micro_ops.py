"""Each vector micro-op against NumPy."""

import ml_dtypes
import numpy as np
import pytest
from micro_ops import F32, M32, NAMES, run, store, ub, vreg
from paths import EXAMPLES
from simulate import pointer, scalar

import ptopy
from ptopy import sim
from ptopy.dialects.context import all_op_classes
from ptopy.dialects.vpto.base import VectorOp
from ptopy.sim.meanings import meaning_of

RANDOM = np.random.default_rng(0)
A, B, C = RANDOM.standard_normal((3, 64), np.float32) * 4
H, G = RANDOM.standard_normal((2, 128)).astype(np.float16)
J, K = RANDOM.integers(-(2**31), 2**31, (2, 64), np.int32)
S = RANDOM.integers(-(2**15), 2**15, 128, np.int16)
COUNTS = np.arange(64, dtype=np.int32) % 32
U = RANDOM.integers(0, 256, 256, np.uint8)
L = RANDOM.integers(-(2**62), 2**62, 32, np.int64)
BF, E4 = H.astype(ml_dtypes.bfloat16), (U % 15).astype(ml_dtypes.float8_e4m3fn)
BINS = np.arange(128, dtype=np.uint16)
SPECIAL = np.resize(np.array([np.nan, np.inf, -1e9, 1.5], np.float32), 64)
X, ACTIVE = np.float32(0.75), 45
MASK = object()  # stands for the first ACTIVE lanes


def apply(text, operands, *like):
    """An op's results, with the types of `like`. `text` is its name, and what follows its operands."""
    name, _, rest = text.partition(" ")
    bits = min(next((each for each in operands if np.ndim(each)), like[0]).itemsize * 8, 32)
    body, arguments, typed = f'%mask = pto.pge_b{bits} "PAT_VL{ACTIVE}" : !pto.mask<b{bits}>\n', {}, []
    for index, each in enumerate(operands):
        if each is MASK:
            typed.append(("%mask", f"!pto.mask<b{bits}>"))
        elif np.ndim(each):
            arguments[f"in{index}"] = ub(each)
            body += f"%v{index} = pto.vlds %in{index}[%zero] : $in{index} -> {vreg(each)}\n"
            typed.append((f"%v{index}", vreg(each)))
        else:
            arguments[f"s{index}"] = scalar(each, "index" if type(each) is int else NAMES[each.dtype.name])
            typed.append((f"%s{index}", f"$s{index}"))
    values, types = (", ".join(part) for part in zip(*typed, strict=True))
    body += f"%r:{len(like)} = pto.{name} {values} {rest} : {types} -> {', '.join(map(vreg, like))}\n"
    for index, each in enumerate(like):
        arguments[f"out{index}"] = ub(np.ones(256 // each.itemsize, each.dtype))
        body += store(f"%r#{index}", f"out{index}", each)
    out = run(body, **arguments)
    return [out[f"out{index}"] for index in range(len(like))]


def masked(lanes):
    return np.where(np.arange(len(lanes)) < ACTIVE, lanes, 0).astype(lanes.dtype)


def merged(lanes, kept):
    return np.concatenate([lanes[:ACTIVE].astype(kept.dtype), kept[ACTIVE:]])


def first(numbers, dtype):
    lanes = np.zeros(256 // np.dtype(dtype).itemsize, dtype)
    lanes[: len(numbers)] = numbers
    return lanes


def spread(lanes, part, ratio=2):
    wide = np.zeros(len(lanes) * ratio, lanes.dtype)
    wide[part::ratio] = lanes
    return wide


def groups(lanes, identity):
    return np.where(np.arange(64) < ACTIVE, lanes, identity).reshape(8, 8)


def position(index):
    return np.uint32(index).view(np.float32)


LANEWISE = [
    ("vabs", (A,), abs(A)),
    ("vneg", (J,), -J),
    ("vexp", (H,), np.exp(H.astype(np.float32)).astype(np.float16)),
    ("vln", (abs(A),), np.log(abs(A))),
    ("vsqrt", (abs(A),), np.sqrt(abs(A))),
    ("vrelu", (A,), A.clip(0)),
    ("vnot", (J,), ~J),
    ("vadd", (J, K), J + K),
    ("vadd", (H, G), H + G),
    ("vsub", (A, B), A - B),
    ("vmul", (A, B), A * B),
    ("vdiv", (A, B), A / B),
    ("vdiv", (J, COUNTS + 1), np.trunc(J / (COUNTS + 1)).astype(np.int32)),
    ("vmax", (A, B), np.maximum(A, B)),
    ("vmin", (J, K), np.minimum(J, K)),
    ("vprelu", (A, B), np.where(A < 0, A * B, A)),
    ("vand", (J, K), J & K),
    ("vor", (spread(H[:64], 0), spread(G[:64], 1)), spread(H[:64], 0) + spread(G[:64], 1)),
    ("vxor", (J, K), J ^ K),
    ("vshl", (J, COUNTS), J << COUNTS),
    ("vshr", (J, COUNTS), J >> COUNTS),
    ("vshr", (J.view(np.uint32), COUNTS), J.view(np.uint32) >> COUNTS.view(np.uint32)),
    ("vadds", (A, X), A + X),
    ("vmuls", (J, np.int32(-3)), J * -3),
    ("vmaxs", (A, X), A.clip(X)),
    ("vmins", (A, X), A.clip(None, X)),
    ("vlrelu", (A, X), np.where(A < 0, A * X, A)),
    ("vshls", (J, np.int16(3)), J << 3),
    ("vshrs", (J, np.int16(3)), J >> 3),
    ("vsub", (U, U[::-1].copy()), U - U[::-1]),
    ("vsub", (BF, BF[::-1].copy()), BF - BF[::-1]),
    ("vmax", (U, U[::-1].copy()), np.maximum(U, U[::-1])),
    ("vxor", (E4, E4[::-1].copy()), (E4.view(np.uint8) ^ E4[::-1].view(np.uint8)).view(E4.dtype)),
    ('vtrc , "F"', (A,), np.floor(A)),
    ("vdup", (X,), np.full(64, X)),
    ("vdup", (A,), np.full(64, A[0])),
    ('vdup {position = "HIGHEST"}', (A,), np.full(64, A[-1])),
    ('vcvt {rnd = "Z"}', (A,), A.astype(np.int32)),
    ('vcvt {rnd = "C"}', (A,), np.ceil(A).astype(np.int32)),
    ("vcvt", (J,), J.astype(np.float32)),
    ('vexpdif , "ODD"', (A, B), np.exp(A - B)),
]
TIES = np.full(64, 2049, np.float32)  # halfway between two f16
OTHERS = [
    ("vbr", (X,), np.full(64, X)),
    ('vci {order = "DESC"}', (np.int32(5),), 5 - np.arange(64, dtype=np.int32)),
    ("vci", (X,), X + np.arange(64, dtype=np.float32)),
    ("vsel", (A, B, MASK), np.concatenate([A[:ACTIVE], B[ACTIVE:]])),
    ("vcadd", (np.rint(A), MASK), first([np.rint(A)[:ACTIVE].sum()], np.float32)),
    ("vcadd", (abs(S), MASK), first([abs(S)[:ACTIVE].sum()], np.int32)),
    (
        "vcmax",
        (-abs(A), MASK),
        first([-abs(A)[:ACTIVE].min(), position(abs(A)[:ACTIVE].argmin())], np.float32),
    ),
    ("vcmin", (J, MASK), first([J[:ACTIVE].min(), J[:ACTIVE].argmin()], np.int32)),
    ("vcgadd", (COUNTS, MASK), first(groups(COUNTS, 0).sum(1), np.int32)),
    ("vcgmax", (A, MASK), first(groups(A, -np.inf).max(1), np.float32)),
    ("vcgmin", (J, MASK), first(groups(J, 2**31 - 1).min(1), np.int32)),
    ('vcvt {part = "ODD"}', (A, MASK), spread(masked(A).astype(np.float16), 1)),
    ('vcvt {part = "ODD"}', (H, MASK), masked(H)[1::2].astype(np.float32)),
    ('vcvt {part = "P2", sat = "SAT"}', (J, MASK), spread(masked(J).clip(0, 255).astype(np.uint8), 2, 4)),
    ('vcvt {part = "EVEN"}', (TIES, MASK), spread(masked(TIES - 1).astype(np.float16), 0)),
    (
        'vmulscvt , "A", "EVEN"',
        (TIES / 2, np.float32(2), MASK),
        spread(masked(TIES + 1).astype(np.float16), 0),
    ),
    ('vexpdif , "EVEN"', (H, G, MASK), masked(np.exp(H.astype(np.float32) - G))[::2]),
    ("vbitcast", (A,), A.view(np.int16)),
    ('vpack , "LOWER"', (J,), first(J.astype(np.uint16), np.uint16)),
    ('vpack , "HIGHER"', (J,), np.roll(first(J.astype(np.uint16), np.uint16), 64)),
    ("vsunpack", (S, 1), S[64:].astype(np.int32)),
    ("vzunpack", (S, 0), S[:64].view(np.uint16).astype(np.uint32)),
    ("vmula", (A, B, C, MASK), merged(A + B.astype(float) * C, A)),
    ("vmadd", (A, B, C, MASK), merged(A.astype(float) * B + C, A)),
    ("vaxpy", (A, B, X, MASK), merged(A.astype(float) * X + B, B)),
    ("vsub", (L, L[::-1].copy(), MASK), first((L - L[::-1])[: -(-ACTIVE // 2)], np.int64)),
    ("vmov", (E4,), E4),
    ("vselr", (A, 63 - COUNTS), A[63 - COUNTS]),
    ("vselr", (E4, U), E4[U]),
    ("vsqz", (A, MASK), masked(A)),
    ("vusqz", (J, MASK), np.arange(64, dtype=np.int32).clip(0, ACTIVE)),
    ("vcpadd", (A, MASK), first(masked(A)[::2] + masked(A)[1::2], np.float32)),
    ('vintlvv2 , "HIGHER"', (A, B), spread(A[32:], 0) + spread(B[32:], 1)),
    ('vdintlvv2 , "LOWER"', (A, B), np.concatenate([A[::2], B[::2]])),
    ('vcvt {part = "ODD"}', (J, MASK), masked(J)[1::2].astype(np.int64)),
    ('vcvt {part = "EVEN"}', (L, MASK), masked(spread(L.astype(np.float32), 0))),
    ('vcvt {part = "P3"}', (E4, MASK), masked(E4)[3::4].astype(np.float32)),
    ('vcvt {part = "P1"}', (A, MASK), spread(masked(A).astype(ml_dtypes.float8_e5m2), 1, 4)),
    ('vcvt {part = "ODD"}', (H, MASK), spread(masked(H).astype(E4.dtype), 1)),
    (
        'vcvt {part = "EVEN", sat = "SAT"}',
        (SPECIAL, MASK),
        spread(masked(np.resize(np.array([0, 65504, -65504, 1.5], np.float16), 64)), 0),
    ),
]


@pytest.mark.parametrize(
    ("text", "operands", "expected"),
    [*((text, (*operands, MASK), masked(lanes)) for text, operands, lanes in LANEWISE), *OTHERS],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_op_on_registers(text, operands, expected):
    np.testing.assert_array_equal(
        apply(text, operands, expected)[0].view(np.uint8), expected.copy().view(np.uint8)
    )


@pytest.mark.parametrize("dtype", [np.int32, np.uint32])
def test_a_widening_product(dtype):
    lhs, rhs = J.view(dtype), K.view(dtype)
    low, high = apply("vmull", (lhs, rhs, MASK), lhs, lhs)
    products = [(int(h) << 32) + int(np.uint32(each)) for each, h in zip(low, high, strict=True)]
    assert products == [int(a) * int(b) for a, b in zip(masked(lhs), rhs, strict=True)]


def with_mask_result(text, **inputs):
    """`text` makes a register %r like %a, and a mask %made. %tail has the first lanes, %third every third."""
    like = inputs["a"]
    mask = f"!pto.mask<b{like.itemsize * 8}>"
    body = "".join(f"%{n} = pto.vlds %{n}_[%zero] : ${n}_ -> {vreg(each)}\n" for n, each in inputs.items())
    for name, pattern in (("tail", f"VL{ACTIVE}"), ("third", "M3")):
        body += f'%{name} = pto.pset_b{like.itemsize * 8} "PAT_{pattern}" : {mask}\n'
    body += f"%r, %made = pto.{text} -> V, M\n".replace("V", vreg(like)).replace("M", mask)
    body += f'{store("%r", "out", like)}pto.psts %made, %bits[%zero], "NORM" : {mask}, $bits, index'
    out = run(body, **{f"{n}_": ub(each) for n, each in inputs.items()}, out=ub(like), bits=ub(U[:32]))
    return out["out"], np.unpackbits(out["bits"], bitorder="little")[:: like.itemsize]


@pytest.mark.parametrize("name", ["vaddc", "vsubc", "vaddcs", "vsubcs"])
def test_carries(name):
    lhs, rhs = J.view(np.uint32).astype(np.int64), np.where(LANE < 6, J, K).view(np.uint32)
    has_carry_in, subtracts = name.endswith("s"), "sub" in name
    carry_in = LANE % 3 == 0 if has_carry_in else subtracts
    exact = lhs - rhs - 1 + carry_in if subtracts else lhs + rhs + carry_in
    operands = "%third, %tail : V, V, M, M" if has_carry_in else "%tail : V, V, M"
    lanes, carry = with_mask_result(f"{name} %a, %b, {operands}", a=J, b=rhs.view(np.int32))
    np.testing.assert_array_equal(lanes, masked(exact.astype(np.int32)))
    np.testing.assert_array_equal(carry, masked(exact >= 0 if subtracts else exact >= 2**32))


@pytest.mark.parametrize(("name", "extreme"), [("vcbmax", 4), ("vcbmin", 0)])
def test_the_places_of_an_extreme(name, extreme):
    numbers = np.where(np.arange(256) < ACTIVE, U % 5, U - 128).astype(np.int8)
    lanes, places = with_mask_result(f"{name} %a, %tail : V, M", a=numbers)
    np.testing.assert_array_equal(lanes, first([extreme], np.int8))
    np.testing.assert_array_equal(places, masked(numbers == extreme))


@pytest.mark.parametrize("half", [0, 1])
@pytest.mark.parametrize(("name", "counts"), [("dhistv2", np.equal), ("chistv2", np.less_equal)])
def test_histograms(name, counts, half):
    types = f"{vreg(BINS)}, {vreg(U)}, !pto.mask<b8>, i32 -> {vreg(BINS)}"
    body = f"""
        %acc = pto.vlds %bins[%zero] : $bins -> {vreg(BINS)}
        %bytes = pto.vlds %u[%zero] : $u -> {vreg(U)}
        %tail = pto.pset_b8 "PAT_VL{ACTIVE}" : !pto.mask<b8>
        %r = pto.{name} %acc, %bytes, %tail, %half : {types}
        {store("%r", "bins", BINS)}"""
    out = run(body, bins=ub(BINS), u=ub(U), half=scalar(half, "i32"))
    np.testing.assert_array_equal(out["bins"], BINS + counts(U[:ACTIVE, None], BINS + 128 * half).sum(0))


@pytest.mark.parametrize(("dtype", "unit"), [("f4E2M1x2", 0.5), ("f4E1M2x2", 0.25)])
def test_four_bit_floats_lie_in_pairs(dtype, unit):
    """In both types the codes 0 to 4 count units."""
    codes, pairs = U[:128] % 5, f"!pto.vreg<256x!pto.{dtype}>"
    numbers = (codes * unit).astype(BF.dtype)
    body = f"""
        %wide = pto.vlds %a[%zero] : $a -> {vreg(BF)}
        %m16 = pto.pset_b16 "PAT_ALL" : !pto.mask<b16>
        %m8 = pto.pset_b8 "PAT_ALL" : !pto.mask<b8>
        %narrow = pto.vcvt %wide, %m16 {{rnd = "R", part = "P2"}} : {vreg(BF)}, !pto.mask<b16> -> {pairs}
        pto.vsts %narrow, %b[%zero], %m8 : {pairs}, $b, !pto.mask<b8>
        %back = pto.vcvt %narrow, %m8 {{part = "P2"}} : {pairs}, !pto.mask<b8> -> {vreg(BF)}
        {store("%back", "c", BF)}"""
    out = run(body, a=ub(numbers), b=ub(U), c=ub(BF))
    np.testing.assert_array_equal(out["b"], spread(codes[::2] | codes[1::2] << 4, 2, 4))
    np.testing.assert_array_equal(out["c"], numbers)


@pytest.mark.parametrize(("bits", "saturates"), [((0, 0), False), ((60, 0), True), ((60, 59), False)])
def test_the_control_register_can_overrule_sat(bits, saturates):
    body = f"""
        %w0 = pto.get_ctrl : i64
        %w1 = pto.sbitset1 %w0, %first : i64, i64 -> i64
        %w2 = pto.sbitset1 %w1, %second : i64, i64 -> i64
        %w3 = pto.sbitset0 %w2, %low : i64, i64 -> i64
        pto.set_ctrl %w3 : i64
        %v = pto.vlds %a[%zero] : $a -> {vreg(J)}
        %all = pto.pset_b32 "PAT_ALL" : {M32}
        %r = pto.vcvt %v, %all {{sat = "NOSAT", part = "EVEN"}} : {vreg(J)}, {M32} -> {vreg(S)}
        {store("%r", "b", S)}"""
    numbers = dict(zip(("first", "second", "low"), (scalar(bit, "i64") for bit in (*bits, 0)), strict=True))
    out = run(body, a=ub(J), b=ub(S), **numbers)
    np.testing.assert_array_equal(out["b"][::2], (J.clip(-32768, 32767) if saturates else J).astype(np.int16))


def test_interleaving_and_its_inverse():
    low, high = apply("vintlv", (A, B), A, A)
    np.testing.assert_array_equal(np.concatenate([low, high]), spread(A, 0) + spread(B, 1))
    np.testing.assert_array_equal(apply("vdintlv", (low, high), A, A), [A, B])


LANE = np.arange(64)
SHUFFLE = f"%less, %third : {M32}, {M32} -> {M32}, {M32}"
LOGIC = f"%less, %third, %tail : {M32}, {M32}, {M32} -> {M32}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f'pset_b32 "PAT_ALLF" : {M32}', LANE < 0),
        (f'pset_b32 "PAT_M4" : {M32}', LANE % 4 == 0),
        (f"pbitcast %halves : !pto.mask<b16> -> {M32}", LANE < 5),
        (f'vcmps %x, %limit, %tail, "ge" : {F32}, f32, {M32} -> {M32}', (A >= X) & (LANE < 36)),
        (f"pand {LOGIC}", (A < B) & (LANE % 3 == 0) & (LANE < 36)),
        (f"por {LOGIC}", ((A < B) | (LANE % 3 == 0)) & (LANE < 36)),
        (f"pxor {LOGIC}", ((A < B) ^ (LANE % 3 == 0)) & (LANE < 36)),
        (f"psel {LOGIC}", np.where(LANE < 36, A < B, LANE % 3 == 0)),
        (f"pltm_b32 %trip, %count : i16, i32 -> {M32}", LANE < 36),
        (f'ppack %less, "LOWER" : {M32} -> {M32}', np.pad((A < B)[::2], (0, 32))),
        (f'ppack %less, "HIGHER" : {M32} -> {M32}', np.pad((A < B)[::2], (32, 0))),
        (f'punpack %halves, "LOWER" : !pto.mask<b16> -> {M32}', LANE < 10),
        (f'punpack %less, "HIGHER" : {M32} -> {M32}', spread((A < B)[32:], 0)),
        (f"pintlv_b32 {SHUFFLE}", spread((A < B)[:32], 0) | spread(LANE[:32] % 3 == 0, 1)),
        (f"pdintlv_b32 {SHUFFLE}", np.concatenate([A < B, LANE % 3 == 0])[::2]),
        (f"pnot %less, %tail : {M32}, {M32} -> {M32}", (A >= B) & (LANE < 36)),
    ],
    ids=lambda each: each.split()[0] if isinstance(each, str) else "",
)
def test_a_mask_picks_what_is_stored(text, expected):
    body = f"""
        %all, %left = pto.plt_b32 %count : i32 -> {M32}, i32
        %tail, %none = pto.plt_b32 %left : i32 -> {M32}, i32
        %third = pto.pset_b32 "PAT_M3" : {M32}
        %halves = pto.pset_b16 "PAT_VL10" : !pto.mask<b16>
        %x = pto.vlds %a[%zero] : $a -> {F32}
        %y = pto.vlds %b[%zero] : $b -> {F32}
        %less = pto.vcmp %x, %y, %all, "lt" : {F32}, {F32}, {M32} -> {M32}
        %trip = arith.constant 1 : i16
        %mask{", %other" * ("intlv" in text)} = pto.{text}
        pto.vsts %x, %c[%zero], %mask : {F32}, $c, {M32}"""
    out = run(body, a=ub(A), b=ub(B), c=ub(C), count=scalar(100, "i32"), limit=scalar(X, "f32"))
    np.testing.assert_array_equal(out["c"], np.where(expected, A, C))


MEMORY = np.arange(1, 401, dtype=np.uint16)


@pytest.mark.parametrize(
    ("dist", "offset", "expected"),
    [
        ("NORM", 16, MEMORY[16:144]),
        ("BRC_B16", 3, np.full(128, MEMORY[3])),
        ("BRC_BLK", 16, np.tile(MEMORY[16:32], 8)),
        ("E2B_B16", 8, MEMORY[8:16].repeat(16)),
        ("US_B16", 0, MEMORY[:64].repeat(2)),
        ("DS_B16", 0, MEMORY[:256:2]),
        ("UNPK_B16", 0, MEMORY[:64].astype(np.uint32)),
        ("UNPK4", 0, MEMORY.view(np.uint8)[:64].astype(np.uint32)),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_load(dist, offset, expected):
    body = f'%v = pto.vlds %a[%at] {{dist = "{dist}"}} : $a -> {vreg(expected)}\n{store("%v", "b", expected)}'
    out = run(body, a=ub(MEMORY), b=ub(expected * 0), at=scalar(offset, "index"))
    np.testing.assert_array_equal(out["b"], expected)


@pytest.mark.parametrize(
    ("dist", "offset", "stored"),
    [("1PT_B32", 3, J[:1]), ("PK_B32", 16, J[:9].astype(np.int16)), ("PK4_B32", 32, J[:9].astype(np.int8))],
    ids=["first", "halves", "quarters"],
)
def test_store(dist, offset, stored):
    body = f"""
        %v = pto.vlds %a[%zero] : $a -> {vreg(J)}
        %mask = pto.pset_b32 "PAT_VL9" : {M32}
        pto.vsts %v, %b[%at], %mask {{dist = "{dist}"}} : {vreg(J)}, $b, {M32}"""
    out = run(body, a=ub(J), b=ub(np.zeros(64, stored.dtype)), at=scalar(offset, "index"))
    np.testing.assert_array_equal(out["b"], np.pad(stored, (offset, 64 - offset - len(stored))))


def test_pairs_unaligned_loads_and_moving_pointers():
    body = f"""
        %all = pto.pset_b32 "PAT_ALL" : {M32}
        %even, %odd, %next = pto.vldsx2 %a[%one], "DINTLV_B32" : $a, index -> {F32}, {F32}, $a
        pto.vstsx2 %odd, %even, %b[%zero], "INTLV_B32", %all : {F32}, {F32}, $b, index, {M32}
        %state = pto.vldas %next : $a -> !pto.align
        %v, %after = pto.vldus %next, %state : $a, !pto.align -> {F32}, !pto.align
        %moved = pto.vsts %v, %c[%one], %all : {F32}, $c, {M32} -> $c"""
    both = np.concatenate([A, B])
    out = run(body, a=ub(both), b=ub(both * 0), c=ub(C), one=scalar(1, "index"))
    np.testing.assert_array_equal(out["b"], both.reshape(-1, 2)[:, ::-1].ravel())
    np.testing.assert_array_equal(out["c"], both[1:65])


def test_bursts_pad_and_repeat():
    numbers = "\n".join(f"%c{n} = arith.constant {n} : i64" for n in (0, 1, 2, 4, 12, 20, 32, 40, 64))
    body = f"""{numbers}
        pto.mte_gm_ub %x, %a, %c0, %c12 nburst(%c2, %c20, %c32) loop(%c2, %c40, %c64) pad(%fill, %c1, %c0)
          : $x, $a, i64, i64, i64, i64, i64, loop i64, i64, i64, pad f32, i64, i64
        pto.mte_ub_ub %a, %b, %c1 nburst(%c2, %c1, %c0) : $a, $b, i64, i64, i64, i64
        pto.mte_ub_gm %b, %y, %c20 nburst(%c2, %c32, %c20) : $b, $y, i64, i64, i64, i64"""
    blank = np.zeros(32, np.float32)
    out = run(body, x=pointer(A), y=pointer(blank[:10]), a=ub(blank), b=ub(blank), fill=scalar(7, "f32"))
    padded = np.pad(A[:20].reshape(4, 5)[:, :3], ((0, 0), (1, 4)), constant_values=7)
    np.testing.assert_array_equal(out["a"], padded.ravel())
    np.testing.assert_array_equal(out["y"], padded[::2, :5].ravel())


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (f"%v = pto.vlds %a[%one] : $a -> {F32}", "a multiple of 32, got 4"),
        (f'%m = pto.pset_b32 "PAT_H" : {M32}', "no meaning in the simulator for PAT_H"),
        (f'%v = pto.vlds %a[%zero] {{dist = "SPLT4CHN"}} : $a -> {F32}', "for the distribution SPLT4CHN"),
    ],
    ids=["misaligned", "pattern", "distribution"],
)
def test_what_cannot_run_is_refused(body, message):
    with pytest.raises(ptopy.CompileError, match=message):
        run(body, a=ub(A), one=scalar(1, "index"))


def test_every_vector_op_has_a_meaning():
    lacking = [cls.name for cls in all_op_classes() if issubclass(cls, VectorOp) and not meaning_of(cls)]
    assert lacking == ["pto.vselrv2"]


@pytest.mark.filterwarnings("error")
def test_the_example_in_micro_ops_alone():
    x = np.concatenate([A, B])[:100]
    y = np.zeros_like(x)
    sim.run(EXAMPLES / "exp_in_registers.mlir", x, y)
    np.testing.assert_array_equal(y, np.exp(x))
