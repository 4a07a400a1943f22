"""Each vector micro-op against NumPy."""

import numpy as np
import pytest
from paths import EXAMPLES
from simulate import Argument, pointer, run_op, scalar

import ptopy
from ptopy import sim
from ptopy.dialects.context import all_op_classes
from ptopy.dialects.vpto.base import VectorOp
from ptopy.sim.meanings import meaning_of

NAMES = {"float32": "f32", "float16": "f16", "int32": "i32", "int16": "i16", "int8": "i8"}
NAMES |= {"uint32": "ui32", "uint16": "ui16", "uint8": "ui8"}
RANDOM = np.random.default_rng(0)
A, B, C = RANDOM.standard_normal((3, 64), np.float32) * 4
H, G = RANDOM.standard_normal((2, 128)).astype(np.float16)
J, K = RANDOM.integers(-(2**31), 2**31, (2, 64), np.int32)
S = RANDOM.integers(-(2**15), 2**15, 128, np.int16)
COUNTS = np.arange(64, dtype=np.int32) % 32
X, ACTIVE = np.float32(0.75), 45
MASK = object()  # stands for the first ACTIVE lanes
M32, F32 = "!pto.mask<b32>", "!pto.vreg<64xf32>"


def ub(content):
    return Argument(f"!pto.ptr<{NAMES[content.dtype.name]}, ub>", content)


def vreg(content):
    return f"!pto.vreg<{256 // content.itemsize}x{NAMES[content.dtype.name]}>"


def run(body, **arguments):
    return run_op(f"%zero = arith.constant 0 : index\n{body}", "a5", **arguments)


def store(value, name, content):
    bits = content.itemsize * 8
    return (
        f'%all_{name} = pto.pset_b{bits} "PAT_ALL" : !pto.mask<b{bits}>\n'
        f"pto.vsts {value}, %{name}[%zero], %all_{name} : {vreg(content)}, ${name}, !pto.mask<b{bits}>\n"
    )


def apply(text, operands, *like):
    """An op's results, with the types of `like`. `text` is its name, and what follows its operands."""
    name, _, rest = text.partition(" ")
    bits = next((each for each in operands if np.ndim(each)), like[0]).itemsize * 8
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
    ("vmula", (A, B, C), (A + B.astype(float) * C).astype(np.float32)),
    ("vmadd", (A, B, C), (A.astype(float) * B + C).astype(np.float32)),
    ("vaxpy", (A, B, X), (A.astype(float) * X + B).astype(np.float32)),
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
]


@pytest.mark.parametrize(
    ("text", "operands", "expected"),
    [*((text, (*operands, MASK), masked(lanes)) for text, operands, lanes in LANEWISE), *OTHERS],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_op_on_registers(text, operands, expected):
    np.testing.assert_array_equal(apply(text, operands, expected)[0], expected)


def test_interleaving_and_its_inverse():
    low, high = apply("vintlv", (A, B), A, A)
    np.testing.assert_array_equal(np.concatenate([low, high]), spread(A, 0) + spread(B, 1))
    np.testing.assert_array_equal(apply("vdintlv", (low, high), A, A), [A, B])


LANE = np.arange(64)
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
        %mask = pto.{text}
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
    assert all(meaning_of(cls) for cls in all_op_classes() if issubclass(cls, VectorOp))


@pytest.mark.filterwarnings("error")
def test_the_example_in_micro_ops_alone():
    x = np.concatenate([A, B])[:100]
    y = np.zeros_like(x)
    sim.run(EXAMPLES / "exp_in_registers.mlir", x, y)
    np.testing.assert_array_equal(y, np.exp(x))
