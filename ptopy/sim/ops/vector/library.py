"""What a call of the library does beside its result: flags, scratch, stray bytes and wrong answers.

Headers are named from `include/pto/npu/` of pto-isa 3186c381. A side effect is reproduced. Where the
result itself would be wrong, the op warns and gives the one that the manual documents.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
from xdsl.ir import SSAValue

from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
from ptopy.sim.dtypes import Array
from ptopy.sim.processor import Processor
from ptopy.sim.values import Memory, Tile
from ptopy.target import Pipe, Space
from ptopy.target.units import BLOCK_BYTES, REPEAT_BYTES, round_up


def lanes(tile: Tile) -> int:
    """The elements in one repeat."""
    return REPEAT_BYTES // tile.type.element_size


def pitch(tile: Tile) -> int:
    """The elements from one row to the next."""
    return tile.frame.strides[0]


# Wrong answers


def goes_wrong(core: Processor, how: str, fix: str = "", guessed: Sequence[SSAValue] = ()) -> None:
    """`how` completes "the library"."""
    where = "A5" if core.arch.is_a5 else "A2/A3"
    core.depart(f"goes wrong on {where}, where the library {how}", fix, guessed=guessed)


def misuses(core: Processor, how: str, fix: str = "") -> None:
    """The same, for run-time values that must agree: the checker's guesses need not."""
    goes_wrong(core, how, fix, core.op.operands)


# Pipes


def drain(core: Processor) -> None:
    """A barrier inside the call. A5's Vector pipe is ordered, and has none."""
    if not core.arch.is_a5:
        core.inner_barrier(Pipe.V)


def flags(core: Processor, *pairs: tuple[Pipe, Pipe]) -> None:
    """A set and its wait from the first pipe of each pair to the second."""
    for source, target in pairs:
        core.wait(target, [core.signal(source, ("macro",))])


def finish_scalar_work(core: Processor) -> None:
    """The scalar unit issues nothing more until its own accesses are complete."""
    flags(core, (Pipe.S, Pipe.S))


@contextmanager
def on_scalar_unit(core: Processor) -> Iterator[None]:
    """A loop between a flag from the Vector pipe and one back to it."""
    core.then(Pipe.S)
    yield
    core.then(Pipe.V)


# Scratch and stray bytes


def use_scratch(core: Processor, tmp: SSAValue | None, size: int) -> Tile | None:
    """Spoil the first `size` bytes of `tmp`. The result is that part, if there is any."""
    if tmp is None or size <= 0:
        return None
    tile = core.tile(tmp)
    room = tile.whole().footprint.pattern.high
    if size > room:
        goes_wrong(core, f"uses {size} bytes of tmp, which has {room}", "give tmp that many")
    part = bytes_at(*tile.pointer()[:2], min(size, room))
    core.scratch(part)
    return part


def use_scratch_rows(core: Processor, tmp: SSAValue | None, rows: int, row_bytes: int) -> Tile | None:
    """The same for `rows` runs of bytes, at the pitch of `tmp`."""
    if tmp is None or rows <= 0:
        return None
    step = pitch(core.tile(tmp)) * core.tile(tmp).type.element_size
    if rows > 1 and row_bytes > step:
        goes_wrong(core, f"uses {row_bytes} bytes in each row of tmp, which has {step}", "widen tmp")
    return use_scratch(core, tmp, (rows - 1) * step + row_bytes)


def bytes_at(memory: Memory, address: int, size: int) -> Tile:
    return Tile(_byte_row(round_up(size, BLOCK_BYTES)), memory, address, (1, size))


@lru_cache(256)
def _byte_row(size: int) -> TileBufType:
    return TileBufType(Space.VEC, "ui8", 1, size)


def rest_of(tile: Tile, unit: int = BLOCK_BYTES) -> Tile:
    """What lies between the valid part of each line and the next multiple of `unit` bytes."""
    (rows, cols), count = tile.shape, max(unit // tile.type.element_size, 1)
    if tile.frame.blayout == ROW_MAJOR:
        return tile.window(0, cols, rows, -cols % count)
    return tile.window(rows, 0, -rows % count, cols)


def carry(core: Processor, source: Tile, target: Tile) -> None:
    """Copy bytes that nobody asked for. Those that hold nothing draw no warning, and stay so."""
    if 0 in target.shape:
        return
    raw, origin, memory = np.dtype(f"u{target.type.element_size}"), source.memory, target.memory
    assert origin is not None and memory is not None
    layers = [_peek(source, layer, raw) for layer in (origin.data, origin.unwritten)]
    core.write(target, 0)
    for layer, content in zip((memory.data, memory.unwritten), layers, strict=True):
        if layer is not None:
            array, index = target.elements(layer, raw)
            array[index] = content


def _peek(tile: Tile, layer: Array | None, raw: np.dtype) -> Array:
    if layer is None:
        return np.zeros((), raw)
    array, index = tile.elements(layer, raw)
    return np.array(array[index])


def copy_rest_of_blocks(core: Processor, source: Tile, target: Tile) -> None:
    """A copy within vec moves whole blocks. `source` is the window that went to `target`."""
    carry(core, rest_of(source), rest_of(target))


def spoil_rest_of_repeats(core: Processor, tile: Tile) -> None:
    """The last repeat of each row is stored with no mask."""
    rest = rest_of(tile, REPEAT_BYTES)
    if tile.shape[1] + rest.shape[1] <= tile.type.cols:
        core.scratch(rest)
    elif tile.shape[0]:
        wanted = round_up(tile.shape[1], lanes(tile))
        goes_wrong(core, f"writes {wanted} elements to each row of dst", f"give dst {wanted} columns")
