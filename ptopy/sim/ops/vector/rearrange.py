"""Ops that move elements within vec, and the scalar unit's access to single ones."""

import numpy as np

from ptopy.dialects import pto
from ptopy.sim.dtypes import Array
from ptopy.sim.meanings import meaning
from ptopy.sim.ops.vector.library import (
    copy_rest_of_blocks,
    drain,
    flags,
    goes_wrong,
    lanes,
    misuses,
    on_scalar_unit,
    pitch,
    rest_of,
    use_scratch,
)
from ptopy.sim.ops.vector.overlaps import keep_aligned, keep_apart, keep_in_step
from ptopy.sim.processor import Processor
from ptopy.sim.values import Tile
from ptopy.target import Pipe
from ptopy.target.units import BLOCK_BYTES, REPEAT_BYTES, round_up

_TRANSPOSED_ROWS = 16  # of one instruction, and twice as many of bytes


def _check_indices(core: Processor, tile: Tile, bits: int) -> None:
    """a5/TConcat.hpp and TTrans.hpp place elements by indices of this width."""
    if core.arch.is_a5 and tile.footprint.pattern.high > tile.type.element_size << bits:
        goes_wrong(core, f"numbers the elements of a tile in {bits} bits", "take fewer rows at a time")


@meaning(pto.TConcatOp, pipe=Pipe.V)
def tconcat(core: Processor, op: pto.TConcatOp) -> None:
    """a2a3/TConcat.hpp copies whole blocks. If `src0` ends inside one, the scalar unit does the rest."""
    dst = core.tile(op.dst)
    rows = dst.shape[0]
    first, second = (core.tile(each).window(0, 0, rows, core[each].shape[1]) for each in (op.src0, op.src1))
    left, right = dst.window(0, 0, *first.shape), dst.window(0, first.shape[1], *second.shape)
    keep_in_step(core, left, first, by_rows=True)
    if second.pointer() != right.pointer():
        keep_apart(core, dst.window(0, 0, rows, left.shape[1] + right.shape[1]), second)
    _check_indices(core, right, 8 * dst.type.element_size)
    core.write(left, core.read(first))
    if not core.arch.is_a5:
        copy_rest_of_blocks(core, first, left)
        if rest_of(first).shape[1]:
            core.then(Pipe.S)  # and no flag follows
            flags(core, (Pipe.MTE2, Pipe.S))
        else:
            copy_rest_of_blocks(core, second, right)
    core.write(right, core.read(second))


@meaning(pto.TConcatIdxOp, pipe=lambda op, arch: Pipe.V if arch.is_a5 else Pipe.S)
def tconcatidx(core: Processor, op: pto.TConcatIdxOp) -> None:
    """a2a3/TConcat.hpp reads the lengths on the scalar unit, which waits only for loads."""
    dst = core.tile(op.dst)
    rows, cols = dst.shape
    if not rows:
        return
    if not core.arch.is_a5:
        flags(core, (Pipe.MTE2, Pipe.S))
    lengths = [
        core.read(each, (rows, 1))[:, 0] // each.type.element_size for each in (op.src0_idx, op.src1_idx)
    ]
    if not core.arch.is_a5:
        core.then(Pipe.V)
    _check_indices(core, dst, 8 * dst.type.element_size)
    keep_apart(core, dst, *map(core.tile, (op.src1, op.src0_idx, op.src1_idx)))
    first, second = (core.read(source, (rows, core.tile(source).shape[1])) for source in (op.src0, op.src1))
    if not core.has_data:
        core.write(dst, 0)
        return
    for row, (left, right) in enumerate(zip(*lengths, strict=True)):
        head = first[row, : max(left, 0)][:cols]
        tail = second[row, : max(right, 0)][: cols - len(head)]
        copied = [head] if head.nbytes % BLOCK_BYTES else [head, tail]
        if not core.arch.is_a5 and not all(0 < len(each) <= lanes(dst) or _is_whole(each) for each in copied):
            goes_wrong(
                core, "copies a wrong number of elements unless a part is one repeat at most, or whole ones"
            )
        core.write(dst.window(row, 0, 1, len(head) + len(tail)), np.concatenate([head, tail]))


def _is_whole(part: Array) -> bool:
    return part.nbytes > 0 and part.nbytes % REPEAT_BYTES == 0


@meaning(pto.TTransOp, pipe=Pipe.V)
def ttrans(core: Processor, op: pto.TTransOp) -> None:
    """It moves what is valid in `src`. a2a3/TTrans.hpp goes through tmp, or else on the scalar unit."""
    source = core.tile(op.src)
    (rows, cols), size = source.shape, source.type.element_size
    dst, group = core.tile(op.dst).window(0, 0, cols, rows), _TRANSPOSED_ROWS * (2 if size == 1 else 1)
    if core.arch.is_a5:
        keep_apart(core, dst, source)
        _check_indices(core, source if rows >= cols else dst, max(16, 8 * size))
        core.write(dst, core.read(source).T)
    elif pitch(dst) % group or pitch(source) * size % BLOCK_BYTES:
        keep_apart(core, dst, source)
        with on_scalar_unit(core):
            core.write(dst, core.read(source).T)
    else:
        content = core.read(source).T
        part = use_scratch(core, op.tmp, round_up(rows, group) * round_up(cols * size, BLOCK_BYTES))
        keep_apart(core, part, source)
        (keep_aligned if pitch(dst) == round_up(rows, group) else keep_apart)(core, part, dst)
        drain(core)
        core.scratch(part)
        core.scratch(rest_of(dst))
        core.write(dst, content)


@meaning(pto.TInterleaveOp, pto.TDeinterleaveOp, pipe=Pipe.V)
def interleave(core: Processor, op: pto.TInterleaveOp | pto.TDeinterleaveOp) -> None:
    """a5/TInterleave.hpp and TDeInterleave.hpp. Side by side, two tiles hold one row of pairs."""
    first, second = core.tile(op.dst0), core.tile(op.dst1)
    rows, cols = shape = core.tile(op.src0).shape if op.src1 is None else first.shape
    sources = [core.tile(each).window(0, 0, *shape) for each in (op.src0, op.src1) if each is not None]
    if cols % 2:
        misuses(core, "needs an even number of valid columns")
    contents = [core.read(each)[:, : cols // 2 * 2] for each in sources]
    if type(op) is pto.TInterleaveOp:
        results = np.hsplit(np.stack(contents, axis=-1).reshape(rows, cols // 2 * 4), 2)
    else:
        results = [np.hstack(contents)[:, start::2] for start in (0, 1)]
    outputs = [each.window(0, 0, *results[0].shape) for each in (first, second)]
    keep_apart(core, *outputs)
    for output, result in zip(outputs, results, strict=True):
        # Taking every other element falls behind in the first source. The second is read afterwards.
        behind = sources[:1] if type(op) is pto.TDeinterleaveOp else []
        keep_in_step(core, output, *behind)
        keep_apart(core, output, *sources[len(behind) :])
        core.write(output, result)


@meaning(pto.TGetValOp, pipe=Pipe.S)
def tgetval(core: Processor, op: pto.TGetValOp) -> None:
    core[op.dst] = core.load(core.tile(op.src).pointer().moved(core[op.offset]))


@meaning(pto.TSetValOp, pipe=Pipe.S)
def tsetval(core: Processor, op: pto.TSetValOp) -> None:
    core.store(core.tile(op.dst).pointer().moved(core[op.offset]), core[op.val])
