"""Operands as counts, the registers that raw copies read, and the memory of the other kind of core."""

from xdsl.ir import Operation, SSAValue

from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.vpto.cube.registers import SetCubeRegister
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor
from ptopy.sim.values import Pointer
from ptopy.target.units import BLOCK_BYTES


def counted(core: Processor, name: str, value: SSAValue | int, bits: int) -> int:
    """A number that must fit a field of the instruction."""
    number = value if isinstance(value, int) else core[value]
    return core.machine.extent(core, name, number, (1 << bits) - 1)


def aligned(core: Processor, pointer: Pointer, unit: int = BLOCK_BYTES, *steps: int) -> Pointer:
    if any(each % unit for each in (pointer.offset, *steps)) and not core.machine.has_guessed:
        raise op_error(
            core.op, f"expects addresses in {pointer.memory.space} to be multiples of {unit} bytes"
        )
    return pointer


@meaning(SetCubeRegister)
def set_register(core: Processor, op: SetCubeRegister) -> None:
    core.state[type(op)] = [core[value] for value in op.operands]


def register(core: Processor, setter: type[Operation]) -> list[int]:
    """The operands of the latest such op."""
    if setter not in core.state:
        raise op_error(
            core.op,
            f"reads the register of {setter.name}, which holds nothing known",
            "set it first, and again after each mte op that uses it",
        )
    return list(core.state[setter])


def overwrite(core: Processor, *setters: type[Operation]) -> None:
    """A wrapper sets these registers for its own instruction."""
    for setter in setters:
        core.state.pop(setter, None)


def on_owner(core: Processor, pointer: Pointer, lane: int = 0) -> Pointer | None:
    """A pointer into a space of the other kind of core means that core's memory. None if it does not run."""
    space, machine = pointer.memory.space, core.machine
    if space.core in (None, core.kind):
        return pointer
    address = machine.address_of(pointer.memory) + pointer.offset
    peer = next((each for each in machine.peers(core.block, space.core) if each.lane == lane), None)
    if peer is None or machine.locate(core, space, address)[0] is not pointer.memory:
        return None if lane else pointer
    return Pointer(*machine.locate(peer, space, address), pointer.dtype)
