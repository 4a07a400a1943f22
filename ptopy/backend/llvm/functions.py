"""One function: its linkage, what the vendor's compiler is told about it, and how it starts."""

import pkgutil
from functools import cache, partial
from importlib import import_module

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, ModuleOp, StringAttr, UnitAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute

from ptopy.backend.llvm import marks, ops
from ptopy.backend.llvm.builder import Signatures, returned_type
from ptopy.backend.llvm.lowering import Lowering, Program, converted
from ptopy.backend.llvm.ops.control import let_conversions_choose, restore_saturation
from ptopy.backend.llvm.ops.control_flow import SIMT_CONVENTION
from ptopy.backend.llvm.ops.conversions import takes_saturation
from ptopy.backend.llvm.symbols import is_local
from ptopy.dialects.pto.functions import callees_of, functions_in, is_entry, reachable
from ptopy.dialects.pto.marks import VISIBILITY, is_simt_entry, text_attribute
from ptopy.dialects.utils.properties import INT32
from ptopy.dialects.utils.traversal import ops_of, parent_of
from ptopy.dialects.vpto.base import VectorOp
from ptopy.dialects.vpto.conversions import VCvtOp
from ptopy.dialects.vpto.scope import MemBarOp, VecScopeOp
from ptopy.dialects.vpto.simt.bodies import max_threads
from ptopy.dialects.vpto.types import RegisterType
from ptopy.target import Core

for _family in pkgutil.iter_modules(ops.__path__, f"{ops.__name__}."):
    import_module(_family.name)

_CPUS = {Core.VECTOR: "dav-c310-vec", Core.CUBE: "dav-c310-cube"}
_FEATURES = """ATOMIC ArchV130 AregRedefinable ArithmeticBf16 AtomicForB8 F8e4m3 F8e5m2 F8e8m0 FFTSBlk
Fp4e1m2x2 Fp4e2m1x2 LDExtRefine MOVX8 SPR7bits SyncV""".split()
_REGISTERS = {256: 128, 512: 64, 1024: 32, 2048: 16}  # of each thread, for up to so many threads


def lower_function(function: FuncOp, program: Program, signatures: Signatures) -> llvm.FuncOp:
    _check_scopes(function)
    b = Lowering(function, program, signatures)
    arguments = b.block.args
    reached = reachable(function, callees_of)
    if any(takes_saturation(op) for each in reached for op in ops_of(each, VCvtOp)):
        _settle_saturation(b)
    b.graph(function.body, arguments)

    output = returned_type(converted(function.function_type.outputs, function))
    linkage = "linkonce_odr" if is_simt_entry(function) else "internal" if is_local(function) else "external"
    return llvm.FuncOp(
        program.symbols[function],
        llvm.LLVMFunctionType([each.type for each in arguments], output),
        llvm.LinkageAttr(linkage),
        body=b.finish(),
        other_props={**_target(program.core), "no_inline": UnitAttr() if is_simt_entry(function) else None},
        extra_attrs=_marks(function, launches=any(map(is_simt_entry, reached))),
    )


def _check_scopes(function: FuncOp) -> None:
    """A function that is handed registers, or hands them back, runs in the scope of its caller."""
    signature = (*function.function_type.inputs, *function.function_type.outputs)
    if not is_entry(function) and any(isinstance(type_, RegisterType) for type_ in signature):
        return
    for op in ops_of(function, VectorOp):
        if not isinstance(op, VecScopeOp | MemBarOp) and parent_of(op, VecScopeOp) is None:
            raise op.error(
                "has no LLVM IR outside a pto.vecscope, and none could be put around it",
                "a register cannot live across a flag, a copy or a call",
            )


def _settle_saturation(b: Lowering) -> None:
    """Where a kernel starts, or where C++ calls in, which expects its modes to be left as they were."""
    function = b.function
    if is_entry(function):
        let_conversions_choose(b)
    elif text_attribute(function, VISIBILITY) == "external" and _is_called_from_cpp(function, b.program):
        b.before_return = partial(restore_saturation, b, let_conversions_choose(b))


def _is_called_from_cpp(function: FuncOp, program: Program) -> bool:
    """So is one that nothing here calls."""
    root = function.get_toplevel_object()
    assert isinstance(root, ModuleOp)
    callers = [other for other in functions_in(root) if function in callees_of(other)]
    return not callers or any(caller not in program.symbols for caller in callers)


@cache
def _target(core: Core) -> dict[str, Attribute]:
    features = ArrayAttr(StringAttr(f"+{name}") for name in (*_FEATURES, _CPUS[core]))
    return {"target_cpu": StringAttr(_CPUS[core]), "target_features": llvm.TargetFeaturesAttr(features)}


def _marks(function: FuncOp, launches: bool) -> dict[str, Attribute]:
    if is_entry(function):
        names = ["kernel", "kernel_with_simd", *["kernel_with_simt"] * launches]
        return {marks.ANNOTATIONS: ArrayAttr(map(StringAttr, names))}
    if not is_simt_entry(function):
        return {}
    threads = max_threads(function)
    registers = next(count for most, count in _REGISTERS.items() if threads <= most)
    limits = {"simt-max-threads": INT32.wrap(threads), "simt-max-registers": INT32.wrap(registers)}
    return {marks.CONVENTION: StringAttr(SIMT_CONVENTION), marks.LIMITS: DictionaryAttr(limits)}
