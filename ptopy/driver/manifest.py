"""`manifest.json`: the units in a folder, and the symbols that they export and import."""

import json
import os
from collections.abc import Mapping

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp

from ptopy.dialects.pto.functions import is_entry
from ptopy.dialects.pto.marks import VPTO, own_backend
from ptopy.dialects.pto.sections import own_kind, running_core
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.attributes import text_of
from ptopy.passes.split_containers import RETARGETED
from ptopy.passes.split_containers.symbols import imports_of, is_exported, members_of
from ptopy.target import Core

MANIFEST = "manifest.json"
HOST_STUB = "host_stub.cpp"
_FORMAT = "ptopy-units"
_VERSION = 1


def manifest_of(
    units: Mapping[str, ModuleOp], llvm_files: Mapping[str, Mapping[Core, str]]
) -> dict[str, object]:
    """Both are by the name of a unit's file."""
    exporters: dict[str, list[str]] = {}
    for name, unit in units.items():
        for function in filter(is_exported, members_of(unit)):
            exporters.setdefault(function.sym_name.data, []).append(name)
    return {
        "format": _FORMAT,
        "version": _VERSION,
        "arch": arch_of(next(iter(units.values()))).name,
        "host_stub": HOST_STUB,
        "units": [
            _unit(name, unit, exporters) | {"llvm_ir": dict(llvm_files[name])} for name, unit in units.items()
        ],
    }


def _unit(name: str, unit: ModuleOp, exporters: Mapping[str, list[str]]) -> dict[str, object]:
    # The unit already has its addresses and its flags, so PTOAS must add neither.
    flags = [f"--pto-arch={arch_of(unit).name}", f"--pto-backend={VPTO}", "--pto-level=level3"]
    return {
        "file": name,
        "backend": own_backend(unit),
        "retargeted": RETARGETED in unit.attributes,
        "kind": own_kind(unit),
        "ptoas_flags": flags if own_backend(unit) == VPTO else None,
        "exports": [
            _signature(each) | {"entry": is_entry(each), "kind": running_core(each)}
            for each in filter(is_exported, members_of(unit))
        ],
        "imports": [
            _signature(each) | {"from": exporters.get(each.sym_name.data, [])} for each in imports_of(unit)
        ],
    }


def _signature(function: FuncOp) -> dict[str, object]:
    return {"symbol": function.sym_name.data, "type": text_of(function.function_type)}


def files_written_to(folder: str) -> set[str]:
    """The files that an earlier compile put in the folder; none if it has no manifest of ours."""
    try:
        with open(os.path.join(folder, MANIFEST), encoding="utf-8-sig") as file:
            manifest = json.load(file)
        if (manifest["format"], manifest["version"]) == (_FORMAT, _VERSION):
            units = manifest["units"]
            beside = (
                name for unit in units for name in unit.get("llvm_ir", {}).values()
            )  # older ones lack it
            return {MANIFEST, manifest["host_stub"], *(unit["file"] for unit in units), *beside}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        pass
    return set()
