"""Indivisible updates of one element in gm or ub. Each gives the value that it replaced."""

from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import PTR
from ptopy.dialects.pto.rules import dtypes, in_space, same_dtype
from ptopy.dialects.utils.fields import READ_WRITE, operand_def, prop_def, result_def
from ptopy.dialects.utils.packed import SCALAR_OR_PACKED
from ptopy.dialects.vpto.simt.base import SIGNEDNESS_CLAUSE, SignedOp
from ptopy.dialects.vpto.simt.memory import L2_CLAUSE, STORE_L2
from ptopy.target import Arch, Pipe, Space

_CLAUSES = f"{L2_CLAUSE}{SIGNEDNESS_CLAUSE} attr-dict : type(ptr, value) -> type(old)"


class AtomicOp(SignedOp):
    """Outside a launch the scalar unit runs it. Integers are signed unless it says otherwise."""

    ptr = operand_def(PTR, READ_WRITE)
    value = operand_def(SCALAR_OR_PACKED)
    old = result_def(SCALAR_OR_PACKED, same_as="value")
    l2cache = prop_def(STORE_L2, STORE_L2.choices[0])

    RUNS_ON = Pipe.S
    SYNTAX = f" $ptr, $value{_CLAUSES}"
    RULES = [dtypes("value", "i32 i64 f16 bf16 f32 vector<2xf16> vector<2xbf16>")]

    def verify_op(self, arch: Arch) -> None:
        super().verify_op(arch)
        for rule in (same_dtype("ptr value"), in_space("ptr", Space.GM, Space.VEC)):
            rule(self, arch)
        if self.ptr.type.space is Space.VEC and self.ptr.type.element_size == 8:
            raise self.error("can update 64 bits in gm only")
        self.check_signedness(self.value.type, is_required=False)


class BitwiseAtomicOp(AtomicOp):
    RULES = [dtypes("value", "i32 i64")]


@irdl_op_definition
class AtomicExchOp(AtomicOp):
    """Store value."""

    name = "pto.atomic_exch"


@irdl_op_definition
class AtomicAddOp(AtomicOp):
    """Store old + value."""

    name = "pto.atomic_add"


@irdl_op_definition
class AtomicSubOp(AtomicOp):
    """Store old - value."""

    name = "pto.atomic_sub"


@irdl_op_definition
class AtomicMinOp(AtomicOp):
    """Store min(old, value)."""

    name = "pto.atomic_min"


@irdl_op_definition
class AtomicMaxOp(AtomicOp):
    """Store max(old, value)."""

    name = "pto.atomic_max"


@irdl_op_definition
class AtomicAndOp(BitwiseAtomicOp):
    """Store old & value."""

    name = "pto.atomic_and"


@irdl_op_definition
class AtomicOrOp(BitwiseAtomicOp):
    """Store old | value."""

    name = "pto.atomic_or"


@irdl_op_definition
class AtomicXorOp(BitwiseAtomicOp):
    """Store old ^ value."""

    name = "pto.atomic_xor"


@irdl_op_definition
class AtomicCasOp(AtomicOp):
    """Store value if old has the bits of compare."""

    name = "pto.atomic_cas"
    ptr = operand_def(PTR, READ_WRITE)
    compare = operand_def(SCALAR_OR_PACKED, same_as="value")
    value = operand_def(SCALAR_OR_PACKED)

    SYNTAX = f" $ptr, $compare, $value{_CLAUSES}"
