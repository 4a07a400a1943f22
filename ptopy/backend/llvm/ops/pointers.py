"""Pointers and memrefs, the scalar unit's accesses, and the stack."""

from xdsl.dialects import llvm, memref
from xdsl.ir import Operation, SSAValue

from ptopy.backend.llvm.builder import Operand
from ptopy.backend.llvm.lowering import Lowering, Results, converted, lowers
from ptopy.backend.llvm.spelling import Naming
from ptopy.backend.llvm.types import bits_in, element_type, stored_type
from ptopy.dialects.memref_layout import Extent, layout_of, mixed, whole_buffer
from ptopy.dialects.pto.arrays import ArrayAccess, ArrayType, DeclareEventIdArrayOp, DeclareOnStack
from ptopy.dialects.pto.base import pointer_type
from ptopy.dialects.pto.pointer_casts import PointerCast
from ptopy.dialects.pto.pointers import AddPtrOp, ScalarLoad, ScalarStore
from ptopy.dialects.pto.structs import StructAccess, StructType
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.vpto.scalar import LdDevOp, StDevOp
from ptopy.dialects.vpto.simt.llvm import ExtractElementOp, PoisonOp


def element_at(b: Lowering, pointer: SSAValue, offset: SSAValue) -> SSAValue:
    """`pointer` is one of ours, or a memref, and `offset` is LLVM's."""
    type_ = pointer_type(pointer.type) or pointer.type
    assert isinstance(type_, PtrType)
    return b.element(b[pointer], element_type(type_.dtype), offset)


@lowers(AddPtrOp)
def _add_ptr(op: AddPtrOp, b: Lowering) -> Results:
    return element_at(b, op.ptr, b[op.offset])


@lowers(PointerCast, llvm.IntToPtrOp, llvm.PtrToIntOp)
def _pointer_cast(op: Operation, b: Lowering) -> Results:
    given, (type_,) = b[op.operands[0]], b.result_types
    if not isinstance(given.type, llvm.LLVMPointerType):
        return b.pointer(given, type_)
    return given if isinstance(type_, llvm.LLVMPointerType) else b.address(given, type_)


@lowers(ScalarLoad)
def _load(op: ScalarLoad, b: Lowering) -> Results:
    return b.load(element_at(b, op.ptr, b[op.offset]), b.result_types[0])


@lowers(ScalarStore)
def _store(op: ScalarStore, b: Lowering) -> None:
    b.store(b[op.value], element_at(b, op.ptr, b[op.offset]))


@lowers(LdDevOp)
def _ld_dev(op: LdDevOp, b: Lowering) -> Results:
    (type_,) = b.result_types
    return b.resized(b.query(f"LD.DEV.u{bits_in(type_)}.GM", element_at(b, op.ptr, b[op.offset]), 0), type_)


@lowers(StDevOp)
def _st_dev(op: StDevOp, b: Lowering) -> None:
    if b.program.naming is Naming.BETA:
        raise b.refuse("before CANN 9.0.0", "compile with --cann-output-version=9.0.0")
    value = b[op.value]
    b.issue(f"ST.DEV.u{bits_in(value.type)}", b.resized(value), element_at(b, op.ptr, b[op.offset]), 0)


# A memref is the address of its first element.


def _extent(b: Lowering, extent: Extent) -> SSAValue:
    return b.constant(extent) if isinstance(extent, int) else b[extent]


@lowers(memref.CastOp)
def _memref_cast(op: memref.CastOp, b: Lowering) -> Results:
    return b[op.source]


@lowers(memref.ReinterpretCastOp)
def _reinterpret_cast(op: memref.ReinterpretCastOp, b: Lowering) -> Results:
    return element_at(b, whole_buffer(op.source), _extent(b, mixed(op, "offsets")[0]))


@lowers(memref.SubviewOp)
def _subview(op: memref.SubviewOp, b: Lowering) -> Results:
    total = b.constant(0)
    for offset, stride in zip(mixed(op, "offsets"), layout_of(op.result, op)[1], strict=True):
        total = b.binary(llvm.AddOp, b.binary(llvm.MulOp, _extent(b, offset), _extent(b, stride)), total)
    return element_at(b, op.source, total)


# The stack


@lowers(DeclareOnStack)
def _declare(op: DeclareOnStack, b: Lowering) -> Results:
    declared = op.results[0].type
    assert isinstance(declared, ArrayType | StructType)
    pointer = b.allocate(stored := stored_type(declared))
    if isinstance(op, DeclareEventIdArrayOp):
        b.add(llvm.StoreOp(b.make(llvm.ZeroOp, [], stored), pointer))
    return pointer


@lowers(ArrayAccess, StructAccess)
def _member(op: ArrayAccess | StructAccess, b: Lowering) -> Results:
    whole = op.operands[0]
    assert isinstance(whole.type, ArrayType | StructType)
    path: list[Operand] = [*(b.all(op.subscripts) if isinstance(op, ArrayAccess) else op.path.get_values())]
    pointer = b.element(b[whole], stored_type(whole.type), 0, *path)
    if op.results:
        return b.load(pointer, b.result_types[0])
    b.store(b[op.operands[-1]], pointer)
    return None


# The ops of the `llvm` dialect that the input may hold


@lowers(llvm.AllocaOp, llvm.GEPOp, llvm.LoadOp, llvm.StoreOp, llvm.InsertElementOp, ExtractElementOp)
def _as_it_is(op: Operation, b: Lowering) -> Results:
    properties = dict(op.properties)
    if "elem_type" in properties:
        properties["elem_type"] = converted([properties["elem_type"]], op)[0]
    made = type(op).create(operands=b.all(op.operands), result_types=b.result_types, properties=properties)
    return b.add(made).results


@lowers(llvm.UndefOp, PoisonOp)
def _undefined(op: Operation, b: Lowering) -> Results:
    return b.undefined(b.result_types[0])
