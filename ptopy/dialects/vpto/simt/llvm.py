"""The ops of MLIR's `llvm` dialect that SIMT code is written with: raw pointers, the stack and lanes.

xDSL's dialect is slow to import, so this is loaded when one of `registry.LLVM_OPS` is first met.
"""

from xdsl.dialects import llvm
from xdsl.ir import Attribute, Operation
from xdsl.irdl import IRDLOperation, irdl_op_definition, traits_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import Pure

from ptopy.dialects.standard import NUMBER, support
from ptopy.dialects.utils.attributes import dtype_of, same_type, text_of
from ptopy.dialects.utils.constraints import SCALAR, SIGNLESS, Constraint
from ptopy.dialects.utils.fields import operand_def, result_def
from ptopy.dialects.utils.format import Parsed, write
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.packed import PACKED, SCALAR_OR_PACKED, lane_count, lane_type
from ptopy.dialects.vpto.simt.bodies import space_of

TYPES = {cls.name: cls for cls in (llvm.LLVMPointerType, llvm.LLVMArrayType)}

_SHARED: Constraint[Attribute] = Constraint(
    "!llvm.ptr<1> for gm or !llvm.ptr<6> for ub",
    lambda type_: isinstance(type_, llvm.LLVMPointerType) and space_of(type_) is not None,
)
_STACK = Constraint.exactly(llvm.LLVMPointerType())
_POINTER = _STACK | _SHARED


@irdl_op_definition
class ExtractElementOp(IRDLOperation):
    """One lane of a vector. xDSL lacks it."""

    name = "llvm.extractelement"
    vector = operand_def(PACKED)
    index = operand_def(SIGNLESS)
    res = result_def(SCALAR)
    traits = traits_def(Pure())

    @classmethod
    def parse(cls, parser: Parser) -> "ExtractElementOp":
        parsed = Parsed(cls, parser)
        parsed.read(_EXTRACT)
        parsed.types["res"] = [lane_type(parsed.types["vector"][0])]
        return parsed.build()  # type: ignore[return-value]

    def print(self, printer: Printer) -> None:
        write(printer, self, _EXTRACT)


_EXTRACT = " $vector[$index : type(index)] attr-dict : type(vector)"


@irdl_op_definition
class PoisonOp(IRDLOperation):
    """A value whose bits mean nothing. xDSL lacks it."""

    name = "llvm.mlir.poison"
    res = result_def(SCALAR_OR_PACKED)
    traits = traits_def(Pure())
    assembly_format = llvm.UndefOp.assembly_format


def size_of(type_: Attribute) -> int:
    """In bytes. It is 0 for a type that memory cannot hold here."""
    if isinstance(type_, llvm.LLVMArrayType):
        return max(type_.size.data, 0) * size_of(type_.type)
    lane = dtype_of(lane_type(type_))
    return lane.size * lane_count(type_) if lane and SCALAR_OR_PACKED.accepts(type_) else 0


def steps_of(op: llvm.GEPOp) -> list[int]:
    """The bytes by which each of its indices moves the pointer."""
    types = [op.elem_type]
    while isinstance(types[-1], llvm.LLVMArrayType):
        types.append(types[-1].type)
    return [size_of(type_) for type_ in types[: len(op.rawConstantIndices)]]


def _sized(op: llvm.AllocaOp | llvm.GEPOp) -> None:
    if not size_of(op.elem_type):
        raise op_error(op, f"expects a scalar, a vector or an array as the element, got {op.elem_type}")


def _indexed(op: llvm.GEPOp) -> None:
    _sized(op)
    indices = op.rawConstantIndices.get_values()
    if len(steps_of(op)) != len(indices) or indices.count(llvm.GEP_USE_SSA_VAL) != len(op.ssa_indices):
        raise op_error(op, "expects an index for the pointer, and at most one for each level of an array")
    if op.result.type != op.ptr.type:
        raise op_error(op, f"expects a result of the type {op.ptr.type}, got {op.result.type}")


def _plain(op: llvm.LoadOp | llvm.StoreOp) -> None:
    if op.ordering is not None and op.ordering.value.data:
        raise op_error(op, "cannot be atomic", "use pto.atomic_add or its like")


def _same_size(op: llvm.BitcastOp) -> None:
    source, target = op.arg.type, op.result.type
    if size_of(source) != size_of(target) or (text_of(source) == "i1") != (text_of(target) == "i1"):
        raise op_error(op, f"expects types of one width, got {text_of(source)} to {text_of(target)}")


def _one_lane(op: Operation) -> None:
    vector, lane = op.operands[0].type, (op.operands[1] if len(op.operands) > 2 else op.results[0]).type
    if not same_type(lane_type(vector), lane):
        raise op_error(op, f"expects a lane of {vector}, got {text_of(lane)}")


def _typed(op: llvm.ConstantOp) -> None:
    stated = getattr(op.value, "type", None)
    if stated != op.result.type and not (
        SIGNLESS.accepts(op.result.type) and str(stated) in ("index", "i64")
    ):
        raise op_error(op, f"expects a value of its result's type, {op.result.type}, got {op.value}")


_LIKE_VECTOR: Constraint[Attribute] = Constraint(PACKED.description, PACKED.accepts, same_as="vector")
support(llvm.AllocaOp, rule=_sized, size=SIGNLESS, res=_STACK)
support(llvm.GEPOp, rule=_indexed, ptr=_POINTER, ssa_indices=SIGNLESS, result=_POINTER)
support(
    llvm.LoadOp,
    llvm.StoreOp,
    rule=_plain,
    ptr=_POINTER,
    value=SCALAR_OR_PACKED,
    dereferenced_value=SCALAR_OR_PACKED,
)
support(llvm.IntToPtrOp, input=SIGNLESS, output=_SHARED)
support(llvm.PtrToIntOp, input=_SHARED, output=SIGNLESS)
support(llvm.BitcastOp, rule=_same_size, arg=SCALAR_OR_PACKED, result=SCALAR_OR_PACKED)
support(llvm.InsertElementOp, rule=_one_lane, vector=PACKED, index=SIGNLESS, res=_LIKE_VECTOR)
support(ExtractElementOp, rule=_one_lane)
support(llvm.UndefOp, PoisonOp, res=SCALAR_OR_PACKED)
support(llvm.ConstantOp, rule=_typed, result=SCALAR_OR_PACKED, value=NUMBER)
