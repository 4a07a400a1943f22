"""The outputs of a split container: one translation unit, or a folder with a file for each unit."""

import json
from collections.abc import Collection, Mapping, Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp

from ptopy.backend.cpp.names import identifier
from ptopy.backend.cpp.symbols import spelling_of
from ptopy.backend.cpp.unit import emit_cpp
from ptopy.dialects.pto.effects import has_micro_ops
from ptopy.dialects.pto.functions import children_of, is_entry, is_private
from ptopy.dialects.pto.marks import EMITC, VPTO, own_backend
from ptopy.dialects.utils.locations import op_error, place_of
from ptopy.driver.host_stub import host_stub
from ptopy.driver.manifest import HOST_STUB, MANIFEST, manifest_of
from ptopy.passes.split_containers import RETARGETED
from ptopy.passes.split_containers.merge import merge_units
from ptopy.passes.split_containers.symbols import imports_of, is_exported, members_of
from ptopy.syntax import print_ir
from ptopy.target import Core

_RETARGETED = "// Retargeted: code written for the vpto backend is given here as PTO-ISA C++.\n"
_LONGEST_NAME = 64


def translation_unit(module: ModuleOp, line_directives: bool) -> str:
    units = children_of(module)
    for index, unit in enumerate(units):
        if own_backend(unit) == VPTO:
            which = (
                f"child '{unit.sym_name.data}'"
                if unit.sym_name
                else f"child {index}"
                if len(units) > 1
                else "module"
            )
            holds = "".join(f" (with '{function.sym_name.data}')" for function in members_of(unit)[:1])
            problem = op_error(unit, f"needs the {VPTO} backend, so {which}{holds} cannot go into a C++ file")
            problem.note("--out-dir DIR writes it as a unit for PTOAS to compile")
            if not has_micro_ops(unit):
                problem.note(f"--pto-backend={EMITC} retargets it to C++")
            raise problem
    return _label(units) + emit_cpp(merge_units(units), line_directives)


def named_units(container: ModuleOp) -> dict[str, ModuleOp]:
    """By the name of each one's file."""
    return {_file_name(index, unit): unit for index, unit in enumerate(children_of(container))}


def folder_of(
    named: Mapping[str, ModuleOp],
    expanded: Mapping[str, str],
    llvm_ir: Mapping[str, Mapping[Core, str]],
    line_directives: bool,
) -> dict[str, str]:
    """`expanded` is the text of the units that held tiles, and `llvm_ir` that of each kind of core."""
    units = list(named.values())
    _check_linkable(units)
    files = {
        name: expanded.get(name) or print_ir(unit)
        if own_backend(unit) == VPTO
        else _label([unit]) + emit_cpp(unit, line_directives)
        for name, unit in named.items()
    }
    beside = {name: _llvm_files(name, llvm_ir.get(name, ())) for name in named}
    files |= {file: llvm_ir[name][core] for name in named for core, file in beside[name].items()}
    files[HOST_STUB] = host_stub([f for unit in units for f in members_of(unit) if is_entry(f)])
    files[MANIFEST] = json.dumps(manifest_of(named, beside), indent=2) + "\n"
    return files


def _label(units: Sequence[ModuleOp]) -> str:
    return _RETARGETED if any(RETARGETED in unit.attributes for unit in units) else ""


def _file_name(index: int, unit: ModuleOp) -> str:
    name = f"_{identifier(unit.sym_name.data)[:_LONGEST_NAME]}" if unit.sym_name else ""
    return f"unit{index}{name}{'.mlir' if own_backend(unit) == VPTO else '.cpp'}"


def _llvm_files(unit_file: str, cores: Collection[Core]) -> dict[Core, str]:
    """A file holds one module, so a unit with code for both kinds of core has two."""
    stem = unit_file.rpartition(".")[0]
    return {core: f"{stem}.{core}.ll" if len(cores) > 1 else f"{stem}.ll" for core in cores}


def _check_linkable(units: Sequence[ModuleOp]) -> None:
    """Units meet only by name, so no name that crosses may be respelt, or be defined twice."""
    defined: dict[str, FuncOp] = {}
    for unit in units:
        for function in (*filter(is_exported, members_of(unit)), *imports_of(unit)):
            if spelling_of(function.sym_name.data) != function.sym_name.data:
                raise op_error(
                    function, f"is linked by the name '{function.sym_name.data}', which C++ cannot spell"
                )
        for function in members_of(unit) if own_backend(unit) == EMITC else ():
            is_visible = is_exported(function) or not (is_private(function) or function.is_declaration)
            if is_visible and defined.setdefault(function.sym_name.data, function) is not function:
                problem = op_error(
                    function, f"defines '{function.sym_name.data}' in a second C++ unit, so they cannot link"
                )
                raise problem.note("the first is here", place_of(defined[function.sym_name.data]))
