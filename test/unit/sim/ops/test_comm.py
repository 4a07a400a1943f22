"""Communication on one device, stack storage, pointer casts and fences."""

import numpy as np
import pytest
from simulate import pointer, run_op, scalar, tile, view

from ptopy.diagnostics import CompileError

A, B, C = (np.arange(16, dtype=np.float32).reshape(2, 8) * k for k in (1, -2, 3))
STAGE = tile(np.zeros((1, 8), np.float32))
GROUP = {"a": view(A), "b": view(B), "c": view(C)}
ON_GROUP = "recv(%t), group(%a, %b, %c) : $x, $t, $a, $b, $c) {root = 1 : i32}"


@pytest.mark.parametrize(
    ("op", "attributes", "wanted"),
    [("tput", "", A), ("tget", "", A), ("tput", "{atomicType = #pto<atomic_type atomic_add>}", A + B)],
)
def test_point_to_point(op, attributes, wanted):
    out = run_op(f"pto.comm.{op}(%b, %a, buf(%t) : $b, $a, $t) {attributes}", a=view(A), b=view(B), t=STAGE)
    assert (out["b"] == wanted).all()


def test_broadcast():
    out = run_op(f"pto.comm.tbroadcast(%x, {ON_GROUP}", x=view(A + 5), t=STAGE, **GROUP)
    assert all((out[name] == A + 5).all() for name in GROUP)


def test_gather_and_scatter_go_by_rows():
    stacked = np.concatenate([A, B, C])
    out = run_op(f"pto.comm.tgather(%x, {ON_GROUP}", x=view(stacked * 0), t=STAGE, **GROUP)
    assert (out["x"] == stacked).all()
    out = run_op(f"pto.comm.tscatter(%x, {ON_GROUP}", x=view(stacked + 1), t=STAGE, **GROUP)
    assert (np.concatenate([out[name] for name in GROUP]) == stacked + 1).all()


@pytest.mark.parametrize(("kind", "wanted"), [("sum", A + B + C), ("max", C), ("min", B)])
def test_reduce(kind, wanted):
    text = "pto.comm.treduce(%x, %u, recv(%t), group(%a, %b, %c) : $x, $u, $t, $a, $b, $c)"
    text += f" {{reduceOp = #pto<reduce_op {kind}>, root = 1 : i32}}"
    assert (run_op(text, x=view(A * 0), u=STAGE, t=STAGE, **GROUP)["x"] == wanted).all()


SIGNALS = """
pto.comm.tnotify(%s, %n : $s, i32) {notifyOp = #pto<notify_op set>}
pto.comm.tnotify(%s, %n : $s, i32) {notifyOp = #pto<notify_op atomic_add>}
%early = pto.comm.ttest(%s, %n : $s, i32) {cmp = #pto<wait_cmp le>} -> i1
%zero = arith.constant 0 : index
%flag = arith.extui %early : i1 to i32
pto.store %flag, %p[%zero] : $p, i32
pto.comm.twait(%s, %w : $s, i32) {cmp = #pto<wait_cmp ge>}
"""


def test_signals():
    given = {
        "s": view(np.array([40], np.int32)),
        "p": pointer(np.array([7], np.int32)),
        "n": scalar(3, "i32"),
    }
    out = run_op(SIGNALS, w=scalar(6, "i32"), **given)
    assert (out["s"][0], out["p"][0]) == (6, 0)
    with pytest.raises(CompileError, match=r"hangs.*to be ge 7"):
        run_op(SIGNALS, w=scalar(7, "i32"), **given)


def test_asynchronous_copies_and_prefetches():
    out = run_op(
        """
        %session = pto.comm.build_async_session(%t, %w : $t, $w) -> !pto.async_session
        %put = pto.comm.tput_async(%b, %a, %session : $b, $a, !pto.async_session) -> !pto.async_event
        %done = pto.comm.wait_async_event(%put, %session : !pto.async_event, !pto.async_session) -> i1
        %context = pto.make_prefetch_async_context(%w : $w) -> !pto.prefetch_async_context
        %fetch = pto.tprefetch_async(%b, %context : $b, !pto.prefetch_async_context) -> !pto.async_event
        scf.if %done {
          %get = pto.comm.tget_async(%c, %b, %session : $c, $b, !pto.async_session) -> !pto.async_event
        }
        """,
        t=tile(np.zeros((1, 256), np.int8)),
        w=pointer(np.zeros(64, np.int8)),
        **{name: view(member.content.ravel()) for name, member in GROUP.items()},
    )
    assert (out["c"] == A.ravel()).all()


STACK = """
%zero = arith.constant 0 : index
%array = pto.declare_local_array -> !pto.local_array<2x3xi32>
%record = pto.declare_struct -> !pto.struct<f32, !pto.struct<i8, i32>>
%ids = pto.declare_eventid_array -> !pto.eventid_array<4>
pto.eventid_array_set %ids[%zero], %i : !pto.eventid_array<4>
%id = pto.eventid_array_get %ids[%zero] : !pto.eventid_array<4>
pto.local_array_set %array[%zero, %i], %n : !pto.local_array<2x3xi32>, i32
%held = pto.local_array_get %array[%zero, %j] : !pto.local_array<2x3xi32> -> i32
pto.struct_set %record[1, 1], %held : !pto.struct<f32, !pto.struct<i8, i32>>, i32
%field = pto.struct_get %record[1, 1] : !pto.struct<f32, !pto.struct<i8, i32>> -> i32
pto.store %field, %p[%id] : $p, i32
"""


def through_the_stack(i, j):
    out = run_op(
        STACK, p=pointer(np.ones(4, np.int32)), i=scalar(i, "index"), j=scalar(j, "index"), n=scalar(9, "i32")
    )
    return out["p"].tolist()


def test_arrays_and_structs_keep_what_is_stored():
    assert through_the_stack(2, 2) == [1, 1, 9, 1]


def test_array_mistakes_are_reported():
    with pytest.raises(CompileError, match="index to be from 0 to 2, got 3"):
        through_the_stack(3, 3)
    with pytest.warns(UserWarning, match=r"reads \[0, 1\], which holds nothing yet"):
        through_the_stack(2, 1)


def test_pointer_casts_and_cache_upkeep():
    out = run_op(
        """
        %one = arith.constant 1 : index
        %four = arith.constant 4 : i64
        %start = pto.ptrtoint %p : $p -> i64
        %address = arith.addi %start, %four : i64
        %halves = pto.inttoptr %address : i64 -> !pto.ptr<i16>
        %high = pto.load %halves[%one] : !pto.ptr<i16> -> i16
        pto.cmo.cacheinvalid %p single_cache_line : $p
        pto.fence.barrier_all <gm>
        %same = pto.castptr %p : $p -> !pto.ptr<i16>
        pto.store %high, %same[%one] : !pto.ptr<i16>, i16
        """,
        p=pointer(np.array([5, 0x12340000], np.int32)),
    )
    assert out["p"].tolist() == [0x12340005, 0x12340000]
