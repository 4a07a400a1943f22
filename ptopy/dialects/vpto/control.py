"""The control register, which holds a core's modes of saturation and of atomic stores."""

from typing import ClassVar

from xdsl.irdl import irdl_op_definition, traits_def
from xdsl.traits import Pure

from ptopy.dialects.utils.constraints import I64
from ptopy.dialects.utils.fields import operand_def, result_def
from ptopy.dialects.utils.traits import Removable
from ptopy.dialects.utils.traversal import constant_of
from ptopy.dialects.vpto.base import MicroOp
from ptopy.target import Arch
from ptopy.target.control import ATOMIC_KIND, ATOMIC_TYPE, ControlField

_BITS = 64


@irdl_op_definition
class GetCtrlOp(MicroOp):
    """Read the control register."""

    name = "pto.get_ctrl"
    result = result_def(I64)

    SYNTAX = "attr-dict : type(result)"
    traits = traits_def(Removable())


@irdl_op_definition
class SetCtrlOp(MicroOp):
    """Write the control register."""

    name = "pto.set_ctrl"
    value = operand_def(I64)

    SYNTAX = " $value attr-dict : type(value)"


class BitSet(MicroOp):
    word = operand_def(I64)
    bit = operand_def(I64)
    result = result_def(I64)

    SETS: ClassVar[bool]
    SYNTAX = " $word, $bit attr-dict : type(word, bit) -> type(result)"
    traits = traits_def(Pure())

    def verify_context(self, arch: Arch) -> None:
        if not 0 <= (known := constant_of(self.bit) or 0) < _BITS:
            raise self.error(f"expects a bit from 0 to {_BITS - 1}, got {known}")


@irdl_op_definition
class SBitSet0Op(BitSet):
    """A word with one bit cleared."""

    name = "pto.sbitset0"
    SETS = False


@irdl_op_definition
class SBitSet1Op(BitSet):
    """A word with one bit set."""

    name = "pto.sbitset1"
    SETS = True


class SetAtomic(MicroOp):
    """Sets `FIELD` of the control register to `CHOICE`, and keeps the other bits."""

    FIELD: ClassVar[ControlField] = ATOMIC_TYPE
    CHOICE: ClassVar[str]


@irdl_op_definition
class SetAtomicNoneOp(SetAtomic):
    """Later copies to GM overwrite it."""

    name = "pto.set_atomic_none"
    CHOICE = "none"


@irdl_op_definition
class SetAtomicF32Op(SetAtomic):
    """Later copies to GM are atomic, on f32."""

    name = "pto.set_atomic_f32"
    CHOICE = "f32"


@irdl_op_definition
class SetAtomicF16Op(SetAtomic):
    """Later copies to GM are atomic, on f16."""

    name = "pto.set_atomic_f16"
    CHOICE = "f16"


@irdl_op_definition
class SetAtomicBF16Op(SetAtomic):
    """Later copies to GM are atomic, on bf16."""

    name = "pto.set_atomic_bf16"
    CHOICE = "bf16"


@irdl_op_definition
class SetAtomicS32Op(SetAtomic):
    """Later copies to GM are atomic, on i32."""

    name = "pto.set_atomic_s32"
    CHOICE = "i32"


@irdl_op_definition
class SetAtomicS16Op(SetAtomic):
    """Later copies to GM are atomic, on i16."""

    name = "pto.set_atomic_s16"
    CHOICE = "i16"


@irdl_op_definition
class SetAtomicS8Op(SetAtomic):
    """Later copies to GM are atomic, on i8."""

    name = "pto.set_atomic_s8"
    CHOICE = "i8"


@irdl_op_definition
class SetAtomicAddOp(SetAtomic):
    """Atomic copies add."""

    name = "pto.set_atomic_add"
    FIELD = ATOMIC_KIND
    CHOICE = "add"


@irdl_op_definition
class SetAtomicMaxOp(SetAtomic):
    """Atomic copies keep the larger number."""

    name = "pto.set_atomic_max"
    FIELD = ATOMIC_KIND
    CHOICE = "max"


@irdl_op_definition
class SetAtomicMinOp(SetAtomic):
    """Atomic copies keep the smaller number."""

    name = "pto.set_atomic_min"
    FIELD = ATOMIC_KIND
    CHOICE = "min"
