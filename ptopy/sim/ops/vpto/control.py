"""The control register. It starts at 0 on each core, as PTOAS's prologue leaves the bits that count here."""

from ptopy.dialects import pto
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.vpto.control import BitSet, SetAtomic
from ptopy.sim.dtypes import held
from ptopy.sim.meanings import meaning
from ptopy.sim.processor import Processor
from ptopy.target import DTYPES
from ptopy.target.control import ControlField

_CONTROL = "ctrl"


def control_word(core: Processor) -> int:
    word: int = core.state.get(_CONTROL, 0)
    return word


def mode(core: Processor, field: ControlField) -> str:
    if (choice := field.choice(control_word(core))) is None:
        bits = f"{field.low} to {field.low + field.width - 1}"
        raise op_error(core.op, f"reads bits {bits} of the control register, whose value has no meaning")
    return choice


@meaning(pto.GetCtrlOp)
def get_ctrl(core: Processor, op: pto.GetCtrlOp) -> None:
    core[op.result] = control_word(core)


@meaning(pto.SetCtrlOp)
def set_ctrl(core: Processor, op: pto.SetCtrlOp) -> None:
    core.state[_CONTROL] = core[op.value]


@meaning(SetAtomic)
def set_atomic(core: Processor, op: SetAtomic) -> None:
    core.state[_CONTROL] = control_word(core) & ~op.FIELD.mask | op.FIELD.bits(op.CHOICE)


@meaning(BitSet)
def set_bit(core: Processor, op: BitSet) -> None:
    word, bit = core[op.word], 1 << core.machine.extent(core, "the bit", core[op.bit], 63)
    core[op.result] = held(word | bit if op.SETS else word & ~bit, DTYPES["i64"])
