"""Which operands of one op may share bytes. The hardware reads and writes piece by piece."""

from xdsl.ir import Operation

from ptopy.sim.findings import Fault
from ptopy.sim.footprint import shared_span
from ptopy.sim.ops.vector.library import lanes
from ptopy.sim.processor import Processor
from ptopy.sim.values import Footprint, Tile


def overlap(op: Operation, written: Footprint, other: Footprint, what: str) -> Fault | None:
    if written.memory is not other.memory or written.high <= other.low or other.high <= written.low:
        return None
    span = shared_span(written.pattern, other.pattern, other.origin - written.origin)
    if span is None:
        return None
    low, high = (written.origin + byte for byte in span)
    message = f"writes bytes {low} to {high} of {written.memory.name}, which belong to {what}"
    details = {"memory": written.memory.name, "bytes": [low, high]}
    return Fault("operand-overlap", op, message, "warning", details=details)


def keep_apart(
    core: Processor, output: Tile | None, *others: Tile, what: str = "an operand that it still needs"
) -> None:
    """The op writes `output` before it is done with `others`, so they may share nothing."""
    for other in others:
        if output is not None and (fault := overlap(core.op, output.footprint, other.footprint, what)):
            core.machine.report(fault)


def keep_aligned(core: Processor, output: Tile | None, *inputs: Tile) -> None:
    """The op writes far less than it has read, so `output` may start where an input does."""
    elsewhere = (each for each in inputs if output is not None and each.address != output.address)
    keep_apart(core, output, *elsewhere, what="an input that starts elsewhere")


def keep_in_step(core: Processor, output: Tile, *inputs: Tile, by_rows: bool = False) -> None:
    """Each element is read just before its result is written, so `output` must not run ahead.

    It may fall behind if the op goes `by_rows`, as on A5, and not in column strips.
    """
    for each in inputs:
        if each.memory is not output.memory:
            continue
        mine, theirs = _course(output), _course(each)
        is_behind = all(one <= other for one, other in zip(mine, theirs, strict=True))
        in_order = by_rows or core.arch.is_a5 or output.shape[0] == 1 or output.shape[1] <= lanes(each)
        if mine != theirs and not (is_behind and in_order):
            how = "is laid out otherwise" if mine[0] == theirs[0] else "starts elsewhere"
            keep_apart(core, output, each, what=f"an input that {how}")


def _course(tile: Tile) -> list[int]:
    """Where it starts, and the bytes from an element to the next down and across, if there is one."""
    pairs = zip(tile.frame.strides, tile.shape, strict=True)
    return [tile.footprint.low, *(stride * tile.type.element_size * (count > 1) for stride, count in pairs)]


def outruns(output: Tile, source: Tile) -> bool:
    """Whether its rows are further apart."""
    return _course(output)[1] > _course(source)[1] > 0
