"""MX scales. L0A and L0B each have a buffer of them beside, a sixteenth of their size (a5/utils.hpp)."""

from functools import lru_cache
from itertools import takewhile

from xdsl.dialects.func import CallOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects import pto
from ptopy.dialects.pto.functions import owner
from ptopy.dialects.pto.tile_type import ROW_MAJOR, TileBufType
from ptopy.dialects.utils.traversal import defining_op, walk
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor
from ptopy.sim.values import Memory, Tile
from ptopy.target import Space
from ptopy.target.cube import SCALE_SHIFT

_EXPONENTS = "!pto.f8E8M0"


def scales_beside(core: Processor, factors: Memory, least: int = 0) -> Memory:
    if (key := ("scales", factors)) not in core.state:
        size = max((factors.size or 0) >> SCALE_SHIFT, least)
        memory = Memory(f"the scales of {factors.name}", Space.SCALING, size)
        core.state[key] = memory.allocate() if core.has_data else memory
    return core.state[key]  # type: ignore[no-any-return]


def scale_buffer(core: Processor, type_: TileBufType) -> Memory:
    """The one that the address of such a tile points into."""
    side = Space.LEFT if type_.blayout == ROW_MAJOR else Space.RIGHT
    return scales_beside(core, core.machine.locate(core, side, 0)[0], type_.size)


@meaning(pto.TGetScaleAddrOp)
def tget_scale_addr(core: Processor, op: pto.TGetScaleAddrOp) -> None:
    factor, scales = core.tile(op.src), core[op.dst]
    assert factor.memory is not None
    scales.memory, scales.address = (
        scales_beside(core, factor.memory, scales.type.size),
        factor.address >> SCALE_SHIFT,
    )


def scales_for(core: Processor, factor: Tile, given: SSAValue) -> Tile:
    """`mad_mx` is not given the scales: it reads those beside its factor (a5/TMatmul.hpp)."""
    scales = core.tile(given).copy()
    beside, address = core.state.get(("scales", factor.memory)), factor.address >> SCALE_SHIFT
    is_argument = defining_op(given) is None and beside is None  # whose caller has seen to it
    if (scales.memory, scales.address) != (beside, address) and not is_argument:
        message = (
            f"reads the scales beside its {factor.space} factor, and the tile that it names is elsewhere"
        )
        core.depart(message, "bind the tile to that factor with pto.tget_scale_addr", guessed=[given])
    if beside is not None:
        scales.memory, scales.address = beside, address
    if scales.dtype != _EXPONENTS:  # whatever the type of the tile that names them
        scales.type, scales.frame = (each.replace(dtype=_EXPONENTS) for each in (scales.type, scales.frame))
    return scales


def bind_ahead(core: Processor, fill: Operation, scales: SSAValue) -> None:
    """The compiler lifts a binding in front of the move that fills its tile, so it takes effect there."""
    if (binding := _binding_after(fill, scales)) is not None:
        _make_available(core, binding.src, fill)
        if binding.src in core.values:
            tget_scale_addr(core, binding)


@lru_cache(256)
def _binding_after(fill: Operation, scales: SSAValue) -> pto.TGetScaleAddrOp | None:
    """The next use of the tile, if that binds it and the use before did not."""
    uses = [
        op for op in walk(owner(fill)) if scales in op.operands and not isinstance(op, pto.SetValidShapeOp)
    ]
    others = [op for op in uses if op is fill or not isinstance(op, pto.TMovOp | pto.TExtractOp)]
    before, after = others[: others.index(fill)][-1:], others[others.index(fill) + 1 :][:1]
    if (
        after
        and isinstance(after[0], pto.TGetScaleAddrOp)
        and not any(type(op) is type(after[0]) for op in before)
    ):
        return after[0]
    return None


def _make_available(core: Processor, value: SSAValue, user: Operation) -> None:
    """Compute a value that is defined further on, as far as that touches no memory and waits for nothing."""
    op = defining_op(value)
    if op is None or op in takewhile(lambda each: each is not user, walk(owner(user))):
        return
    step = core.machine.program.step(op)
    if step.pipe is None and not op.regions and not isinstance(op, CallOp):
        for operand in op.operands:
            _make_available(core, operand, user)
        if all(operand in core.values for operand in op.operands):
            step.execute(core, op)
