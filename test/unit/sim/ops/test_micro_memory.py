"""The micro-ops that reach memory by strides, offsets, streams, sorts and raw copies."""

import numpy as np
import pytest
from micro_ops import F32, M32, run, store, ub, vreg
from numpy.testing import assert_array_equal
from simulate import pointer, scalar

import ptopy

pytestmark = pytest.mark.filterwarnings("error")

RANDOM = np.random.default_rng(1)
TABLE = RANDOM.standard_normal(512, np.float32)
BYTES = RANDOM.integers(1, 256, 256, np.uint8)
BLANK = np.zeros(512, np.float32)
LANE = np.arange(64)
ALIGN = "!pto.align"
LOAD = f"%v = pto.vlds %a[%zero] : $a -> {F32}"


def constants(dtype, *numbers):
    return "\n".join(f"%{dtype}_{n} = arith.constant {n} : {dtype}" for n in numbers)


def mask(pattern, bits=32):
    return f'%m = pto.pset_b{bits} "PAT_{pattern}" : !pto.mask<b{bits}>'


@pytest.mark.parametrize("moves", [False, True])
def test_blocks_at_a_stride(moves):
    """Lane 16 starts the third block. A returned pointer takes the offset, and the access then does not."""
    result, type_ = (", %next", ", $a") if moves else ("", "")
    body = f"""{constants("i16", 2, 3, 5)}
        {mask("VL17")}
        %v{result} = pto.vsldb %a, %i16_3, %i16_2, %m : $a, i16, i16, {M32} -> {F32}{type_}
        {store("%v", "b", TABLE)}
        pto.vsstb %v, {"%next" if moves else "%a"}, %i16_5, %i16_3, %m : {F32}, $a, i16, i16, {M32}"""
    out = run(body, a=ub(TABLE), b=ub(TABLE[:64]))
    loaded, stored = TABLE.reshape(-1, 8)[0 if moves else 2 :: 3][:3], TABLE.reshape(-1, 8).copy()
    stored[5 if moves else 3 :: 5][:3] = loaded
    assert_array_equal(out["b"], np.pad(loaded.ravel(), (0, 40)))
    assert_array_equal(out["a"], stored.ravel())


@pytest.mark.parametrize(
    ("name", "table", "offset_type", "lanes"),
    [
        ("vgather2", TABLE[:256], np.int32, np.float32),
        ("vgather2", TABLE[:256].astype(np.float16), np.uint16, np.float16),
        ("vgather2", BYTES.view(np.int8), np.int16, np.int16),
        ("vgather2_bc", TABLE[:256], np.uint32, np.float32),
        ("vgather2_bc", TABLE[:256].astype(np.float16), np.uint32, np.float16),
    ],
)
def test_a_gather_leaves_inactive_offsets_alone(name, table, offset_type, lanes):
    width = np.dtype(offset_type).itemsize
    active, like = np.arange(256 // width) % 3 == 0, BYTES.view(lanes)
    offsets = np.where(active, BYTES[: len(active)].astype(int), 30000).astype(offset_type)
    body = f"""{mask("M3", width * 8)}
        %at = pto.vlds %i[%zero] : $i -> {vreg(offsets)}
        %v = pto.{name} %a, %at, %m : $a, {vreg(offsets)}, !pto.mask<b{width * 8}> -> {vreg(like)}
        {store("%v", "b", like)}"""
    out = run(body, a=ub(table), i=ub(offsets), b=ub(like))
    bits = table.view(f"u{table.itemsize}")[BYTES[: len(active)]]
    assert_array_equal(out["b"].view(f"u{width}"), bits * active)


def gather_blocks(offsets):
    body = f"""{mask("VL7")}
        %at = pto.vlds %i[%zero] : $i -> {vreg(offsets)}
        %v = pto.vgatherb %a, %at, %m : $a, {vreg(offsets)}, {M32} -> {F32}
        {store("%v", "b", TABLE)}"""
    return run(body, a=ub(TABLE), i=ub(offsets), b=ub(TABLE[:64]))["b"]


def test_a_gather_of_blocks():
    blocks = (BYTES[:64] % 64).astype(np.uint32)
    assert_array_equal(gather_blocks(blocks * 32), np.pad(TABLE.reshape(-1, 8)[blocks[:7]].ravel(), (0, 8)))
    with pytest.raises(ptopy.CompileError, match="multiples of 32, got 4"):
        gather_blocks(blocks * 0 + 4)


@pytest.mark.parametrize(
    ("values", "offset_type"), [(TABLE[:64], np.int32), (BYTES.view(np.int16), np.uint16), (BYTES, np.uint16)]
)
def test_scatter(values, offset_type):
    bits = np.dtype(offset_type).itemsize * 8
    offsets = RANDOM.permutation(300)[: 2048 // bits].astype(offset_type)
    body = f"""{mask("M4", bits)}
        %v = pto.vlds %a[%zero] : $a -> {vreg(values)}
        %at = pto.vlds %i[%zero] : $i -> {vreg(offsets)}
        pto.vscatter %v, %b, %at, %m : {vreg(values)}, $b, {vreg(offsets)}, !pto.mask<b{bits}>"""
    expected = np.zeros(300, values.dtype)
    out = run(body, a=ub(values), i=ub(offsets), b=ub(expected))
    expected[offsets[::4]] = values[:: len(values) // len(offsets)][::4]
    assert_array_equal(out["b"], expected)


BITS = np.unpackbits(BYTES, bitorder="little")


@pytest.mark.parametrize(
    ("load", "stores", "start", "bits"),
    [
        ('plds %a[%index_32], "NORM"', 'psti %m, %b[%index_1], "NORM"', 32, BITS[256:512]),
        ('pldi %a[%index_1], "US"', 'psts %m, %b[%index_32], "NORM"', 32, BITS[128:256].repeat(2)),
        ('pldi %a[%index_1], "DS"', 'psti %m, %b[%index_1], "PK"', 16, BITS[256:768:4]),
    ],
)
def test_masks_in_memory(load, stores, start, bits):
    body = f"""{constants("index", 1, 32)}
        %m = pto.{load} : $a, index -> !pto.mask<b8>
        pto.{stores} : !pto.mask<b8>, $b, index"""
    out, packed = (
        run(body, a=ub(BYTES.view(np.float32)), b=ub(BYTES * 0)),
        np.packbits(bits, bitorder="little"),
    )
    assert_array_equal(out["b"], np.pad(packed, (start, 256 - start - len(packed))))


STREAM = f"""{constants("i32", 0, 3, 20)}
    {constants("index", 5)}
    %v = pto.uvld %a[%index_5] : $a -> {F32}
    %p0 = pto.addptr %b, %index_5 : $b -> $b
    %s0 = pto.init_align : {ALIGN}
    %s1, %p1 = pto.vstus %s0, %i32_20, %v, %p0 : {ALIGN}, i32, {F32}, $b -> {ALIGN}, $b
    %s2 = pto.vstus %s1, %i32_3, %v, %p1 : {ALIGN}, i32, {F32}, $b -> {ALIGN}
"""
STREAMED = np.concatenate([BLANK[:5], TABLE[5:25], TABLE[5:8], BLANK[28:]])


def test_a_stream_holds_its_last_block_until_the_flush():
    flush = f"pto.vstas %s2, %p1, %i32_3 : {ALIGN}, $b, i32"
    assert_array_equal(run(STREAM + flush, a=ub(TABLE), b=ub(BLANK))["b"], STREAMED)
    assert_array_equal(run(STREAM, a=ub(TABLE), b=ub(BLANK))["b"], np.pad(STREAMED[:24], (0, 488)))


@pytest.mark.parametrize(
    ("tail", "message"),
    [
        (f"pto.vstas %s2, %p1, %i32_0 : {ALIGN}, $b, i32", "at byte 100 with a stream that ends at byte 112"),
        (
            f"%s = pto.vldas %b : $b -> {ALIGN}\n%w, %t = pto.vldus %p1, %s : $b, {ALIGN} -> {F32}, {ALIGN}",
            "holds another block",
        ),
    ],
    ids=["stores", "loads"],
)
def test_a_stream_with_a_gap_is_reported(tail, message):
    with pytest.warns(Warning, match=message):
        run(STREAM + tail, a=ub(TABLE), b=ub(BLANK))


def test_squeezed_lanes_follow_one_another():
    body = f"""{constants("index", 64, 192)}
        {constants("i32", 1, 8)}
        {mask("ALL")}
        pto.sprclr "AR"
        %start = pto.init_align : {ALIGN}
        %end = scf.for %i = %zero to %index_192 step %index_64 iter_args(%s = %start) -> ({ALIGN}) {{
          %v = pto.vlds %a[%i] : $a -> {F32}
          %large = pto.vcmps %v, %limit, %m, "gt" : {F32}, f32, {M32} -> {M32}
          %kept = pto.vsqz %v, %large : {F32}, {M32} -> {F32}
          %bits = pto.vbitcast %kept : {F32} -> !pto.vreg<64xi32>
          %t = pto.vstur %s, %bits, %b, "POST_UPDATE" : {ALIGN}, !pto.vreg<64xi32>, $b -> {ALIGN}
          scf.yield %t : {ALIGN}
        }}
        pto.vstar %end, %b : {ALIGN}, $b
        pto.sprsti "AR", %n[%i32_1] : $n, i32
        pto.sprclr "AR"
        pto.sprsts "AR", %n[%i32_8] : $n, i32"""
    out = run(body, a=ub(TABLE), b=ub(BLANK), n=ub(np.ones(3, np.uint32)), limit=scalar(0.5, "f32"))
    kept = TABLE[:192][TABLE[:192] > 0.5]
    assert_array_equal(out["b"], np.pad(kept, (0, 512 - len(kept))))
    assert_array_equal(out["n"], [1, kept.nbytes, 0])


def test_only_a_squeeze_gives_vstur_a_length():
    body = f"""{LOAD}
        %s = pto.init_align : {ALIGN}
        %t = pto.vstur %s, %v, %a, "POST_UPDATE" : {ALIGN}, {F32}, $a -> {ALIGN}"""
    with pytest.warns(Warning, match="has no length to store"):
        run(body, a=ub(TABLE))


def test_a_stream_of_masks_has_a_bit_for_each_lane():
    body = f"""{constants("i32", 0)}
        {mask("VL40")}
        %s0 = pto.init_align : {ALIGN}
        %s1, %p1 = pto.pstu %s0, %m, %b : {ALIGN}, {M32}, $b -> {ALIGN}, $b
        %s2, %p2 = pto.pstu %s1, %m, %p1 : {ALIGN}, {M32}, $b -> {ALIGN}, $b
        pto.vstas %s2, %p2, %i32_0 : {ALIGN}, $b, i32"""
    assert_array_equal(run(body, b=ub(np.ones(5, np.uint32)))["b"], [2**32 - 1, 255, 2**32 - 1, 255, 1])


def records(values, indices):
    return np.stack([values.view(f"u{values.itemsize}"), indices], axis=-1).astype(np.uint32).ravel()


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_runs_are_sorted_and_then_merged(dtype):
    """Rounding makes ties, which keep their order. The merge has two repeats of four lists."""
    values, indices = np.rint(TABLE[:256] * 4).astype(dtype), np.arange(256, 0, -1, dtype=np.uint32)
    step = 256 // values.itemsize
    body = f"""{constants("index", 8, step)}
        pto.vbitsort %p0, %a, %i, %index_8 : $p0, $a, $i, index
        {"".join(f"%p{n + 1} = pto.addptr %p{n}, %index_{step} : $a -> $a{chr(10)}" for n in range(3))}
        pto.vmrgsort4 %b, %p0, %p1, %p2, %p3, %counts, %config : $a, $a, $a, $a, $a, i64, i64"""
    words = {"counts": scalar(32 * 0x1_0001_0001_0001, "i64"), "config": scalar(0xF02, "i64")}
    out = run(body, a=ub(values), i=ub(indices), p0=ub(BLANK.view(dtype)), b=ub(BLANK.view(dtype)), **words)
    for name, length in (("p0", 32), ("b", 128)):
        order = sorted(range(256), key=lambda n: (n // length, -values[n]))
        assert_array_equal(out[name].view(np.uint32), records(values[order], indices[order]))


def test_a_merge_can_stop_when_a_list_ends():
    first, second = (records(np.float32(each), each).view(np.float32) for each in ([9, 7, 1], [8, 6]))
    body = f"""{constants("index", 0, 1, 2, 3)}
        %counts = arith.constant 0x0005000500020003 : i64
        %config = arith.constant 0x1301 : i64
        pto.vmrgsort4 %c, %a, %b, %a, %a, %counts, %config : $a, $a, $a, $a, $a, i64, i64
        %taken:4 = pto.get_vms4_sr : i16, i16, i16, i16
        """ + "\n".join(f"pto.store %taken#{n}, %n[%index_{n}] : $n, i16" for n in range(4))
    out = run(body, a=ub(first), b=ub(second), c=ub(BLANK[:10]), n=pointer(np.ones(4, np.int16)))
    assert_array_equal(out["c"][::2], [9, 8, 7, 6, 0])
    assert_array_equal(out["n"], [2, 2, 0, 0])


def test_transpose():
    square = np.arange(256, dtype=np.int16).reshape(16, 16)
    assert_array_equal(run("pto.vtranspose %b, %a : $b, $a", a=ub(square), b=ub(square * 0))["b"], square.T)


NUMBERS = constants("i64", 0, 1, 2, 3, 12, 16, 32, 64, 128, 192, 400)


def raw(name, source, target, *numbers):
    operands = [(f"%{n}", "i1") if type(n) is str else (f"%i64_{n}", "i64") for n in numbers]
    operands = [(f"%{each}", f"${each}") for each in (source, target) if each] + operands
    values, types = (", ".join(part) for part in zip(*operands, strict=True))
    return f"pto.{name} {values} : {types}\n"


def test_raw_copies_read_their_registers():
    body = f"{NUMBERS}\n%yes = arith.constant true\npto.set_mov_pad_val %fill : f32\n"
    body += raw("set_loop_size_outtoub", "", "", 2, 3)
    body += raw("set_loop1_stride_outtoub", "", "", 128, 64)
    body += raw("set_loop2_stride_outtoub", "", "", 400, 192)
    body += raw("copy_gm_to_ubuf", "x", "a", 0, 2, 12, 1, 0, "yes", 0, 16, 32)
    body += raw("copy_ubuf_to_ubuf", "a", "b", 0, 3, 1, 3, 0)
    body += raw("set_loop_size_ubtoout", "", "", 1, 3)
    body += raw("set_loop1_stride_ubtoout", "", "", 32, 128)
    body += raw("copy_ubuf_to_gm", "a", "y", 0, 2, 16, 0, 16, 64)
    blank = BLANK[:24]
    out = run(body, x=pointer(TABLE), y=pointer(blank), a=ub(BLANK[:96]), b=ub(blank), fill=scalar(7, "f32"))
    starts = [outer * 100 + inner * 32 + row * 4 for outer, inner, row in np.ndindex(2, 3, 2)]
    rows = np.pad([TABLE[start : start + 3] for start in starts], ((0, 0), (1, 4)), constant_values=7)
    assert_array_equal(out["a"], rows.ravel())
    assert_array_equal(out["b"], rows[::4].ravel())
    assert_array_equal(out["y"], rows[::2, :4].ravel())


def test_a_loop_needs_its_strides():
    body = f"{NUMBERS}\n" + raw("set_loop_size_ubtoout", "", "", 2, 1)
    with pytest.raises(ptopy.CompileError, match="2 trips of loop 2, whose strides are not set"):
        run(body + raw("copy_ubuf_to_gm", "a", "y", 0, 1, 16, 0, 16, 64), a=ub(TABLE), y=pointer(BLANK))


@pytest.mark.parametrize(
    ("dtype", "name", "kind", "combine"),
    [
        (np.float32, "f32", "add", np.add),
        (np.int16, "s16", "max", np.maximum),
        (np.int8, "s8", "min", np.minimum),
    ],
)
def test_atomic_copies_update_burst_by_burst(dtype, name, kind, combine):
    old, first, second = (TABLE * 20).astype(dtype)[: 96 // np.dtype(dtype).itemsize].reshape(3, -1)
    copy = "pto.mte_ub_gm %a, {}, %i64_32 nburst({}, %i64_32, %i64_0) : $a, $x, i64, i64, i64, i64"
    body = f"""{NUMBERS}
        pto.set_atomic_{kind}
        pto.set_atomic_{name}
        {copy.format("%x", "%i64_2")}
        pto.set_atomic_none
        {copy.format("%y", "%i64_1")}"""
    out = run(body, a=ub(np.concatenate([first, second])), x=pointer(old), y=pointer(old))
    assert_array_equal(out["x"], combine(combine(old, first), second))
    assert_array_equal(out["y"], first)


def test_scalars_around_the_cache():
    body = f"""{constants("index", 2)}
        %n = pto.ld_dev %x[%index_2] : $x -> i64
        %alias = pto.get_l2_cache_offset
        %sum = arith.addi %n, %alias : i64
        pto.dcci %x "ENTIRE_DATA_CACHE", "CACHELINE_OUT" : $x
        pto.dsb "ALL"
        pto.st_dev %sum, %x[%zero] : $x, i64"""
    assert_array_equal(run(body, x=pointer(np.array([1, 2, -(2**40)])))["x"], [-(2**40), 2, -(2**40)])
