"""From modules of micro-ops, each for one kind of core, to modules of the `llvm` dialect."""

from collections.abc import Sequence

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, ModuleOp, StringAttr
from xdsl.dialects.func import FuncOp

from ptopy.backend.llvm.builder import Signatures
from ptopy.backend.llvm.functions import lower_function
from ptopy.backend.llvm.lowering import Program
from ptopy.backend.llvm.spelling import Naming
from ptopy.backend.llvm.symbols import symbols_of
from ptopy.dialects.pto.functions import callees_of, functions_in, is_entry, reachable
from ptopy.dialects.pto.marks import is_simt_entry
from ptopy.dialects.pto.sections import KIND_ATTRIBUTE, running_core
from ptopy.dialects.pto.threads import thread_functions
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.locations import op_error
from ptopy.target import Core

# In the words of LLVM 15, on which the vendor's compiler is built
_SCATTER_EFFECTS = ArrayAttr(map(StringAttr, ("nounwind", "writeonly", "argmemonly")))


def lower_modules(groups: Sequence[Sequence[ModuleOp]], naming: Naming) -> list[dict[Core, ModuleOp]]:
    """Each group becomes a module for each kind of core that it has code for. All can be linked together."""
    lowered: list[dict[Core, ModuleOp]] = [{} for _ in groups]
    for core in (Core.VECTOR, Core.CUBE):
        members = [[each for module in group for each in _run_by(core, module)] for group in groups]
        program = _program([function for functions in members for function in functions], core, naming)
        for made, functions in zip(lowered, members, strict=True):
            if defined := [function for function in functions if not function.is_declaration]:
                made[core] = _module(defined, program)
    return lowered


def _run_by(core: Core, module: ModuleOp) -> list[FuncOp]:
    """Either core may call a function that has no kind."""
    if not (arch := arch_of(module)).is_a5:
        raise op_error(module, f"has LLVM IR only for A5, but the target is {arch}")
    functions = functions_in(module, declarations=True)
    for function in functions:
        if is_entry(function) and running_core(function) is None:
            raise op_error(function, "is an entry for no kind of core", f"give it a {KIND_ATTRIBUTE}")
    return [each for each in functions if each.is_declaration or running_core(each) in (core, None)]


def _program(functions: list[FuncOp], core: Core, naming: Naming) -> Program:
    def scalar_callees(function: FuncOp) -> list[FuncOp]:
        return [callee for callee in callees_of(function) if not is_simt_entry(callee)]

    on_threads = thread_functions(functions)
    others = [function for function in functions if function not in on_threads]
    on_scalar_unit = {each for function in others for each in reachable(function, scalar_callees)}
    return Program(core, naming, symbols_of(functions, core), on_threads, on_scalar_unit)


def _module(functions: list[FuncOp], program: Program) -> ModuleOp:
    signatures: Signatures = {}
    definitions = [lower_function(function, program, signatures) for function in functions]
    defined = {function.sym_name.data for function in definitions}
    declarations = [_declaration(*called) for called in signatures.items() if called[0] not in defined]
    return ModuleOp([*declarations, *definitions], sym_name=StringAttr(f"ptoas.hivm.official.{program.core}"))


def _declaration(symbol: str, signature: llvm.LLVMFunctionType) -> llvm.FuncOp:
    effects = _SCATTER_EFFECTS if symbol.startswith("llvm.hivm.vscatter.") else None
    return llvm.FuncOp(symbol, signature, llvm.LinkageAttr("external"), other_props={"passthrough": effects})
