"""Container splitting: make each child a unit that its backend can compile alone.

    module attributes {pto.target_arch = "a5"} {
      module attributes {pto.backend = "emitc"} {
        func.func private @scale(%p: !pto.ptr<f32>)
        func.func @kernel(%p: !pto.ptr<f32>) attributes {pto.entry} { call @scale(%p) } }
      module attributes {pto.backend = "vpto"} {
        func.func @scale(%p: !pto.ptr<f32>) attributes {pto.visibility = "external"} { ... } } }

becomes the same two children, each with all that it needs:

    module attributes {pto.backend = "emitc", pto.target_arch = "a5"} { ... }
    module attributes {pto.backend = "vpto", pto.target_arch = "a5"} { ... }

1. Refuse ops that stand beside the children, which no unit would hold (`backends.py`).
2. Flatten nested modules into units. Each inherits the attributes around it, and gets its backend: the
   flag's, or the top module's, or its own.
3. Check what a linker could not: each export is unique, and each import has one definition of its type
   (`symbols.py`).
4. Give a function that goes by a logical name a wrapper, and guard the functions of a unit that has a kind.

It is the last stage of `pipeline.py`, after all that looks across children. `merge.py` joins `emitc` units
into one file, and `split_cores.py` makes the module for each core that the `vpto` backend takes.
"""

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute

from ptopy.dialects.pto.functions import children_of, functions_in
from ptopy.dialects.pto.marks import BACKEND, EMITC, VPTO, own_backend
from ptopy.dialects.pto.sections import own_kind, set_kind
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.editing import append, detach, erase
from ptopy.dialects.utils.locations import located_at, op_error
from ptopy.dialects.utils.properties import STRING
from ptopy.dialects.utils.traversal import ops_in
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.split_containers.backends import check_strays, common_backend, is_whole_program
from ptopy.passes.split_containers.symbols import add_logical_wrappers, check_exports, check_imports

RETARGETED = "pto.retargeted_from"


class SplitBackendContainer(Pass):
    """Turn a module into a flat container of units, each with its backend and all that it inherits."""

    name = "pto-split-backend-container"

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        check_strays(module, ctx.options)
        is_nested, whole_program = bool(children_of(module)), is_whole_program(module)
        common = common_backend(module, ctx.options)
        chosen = ctx.options.backend or own_backend(module)
        units = _take_units(module, {} if common is None else {BACKEND: STRING.wrap(common)})
        for unit in units:
            append(module.body.block, unit)
            _settle_backend(unit, chosen, ctx)
            if arch_of(unit) is not arch_of(units[0]):
                raise op_error(
                    unit, f"targets {arch_of(unit)}, but the first child targets {arch_of(units[0])}"
                )
        check_exports(units)
        check_imports(units, whole_program=whole_program)
        for unit in units:
            if is_nested:
                add_logical_wrappers(unit)
            if own_backend(unit) == EMITC and (len(units) > 1 or RETARGETED in unit.attributes):
                _guard_functions(unit)


def _take_units(module: ModuleOp, inherited: dict[str, Attribute]) -> list[ModuleOp]:
    """Empty the module into new ones without children. Its own functions make the first."""
    attributes = inherited | module.attributes
    children = children_of(module)
    own = [detach(op) for op in ops_in(module.body.block) if not isinstance(op, ModuleOp)]
    units = []
    if own or not children:
        units.append(located_at(ModuleOp(own), module))
        units[0].attributes, units[0].properties = attributes, dict(module.properties)
    for child in children:
        units += _take_units(child, dict(attributes))
        erase(child)
    return units


def _settle_backend(unit: ModuleOp, chosen: str | None, ctx: PassContext) -> None:
    named = own_backend(unit) or EMITC
    if named == VPTO and chosen == EMITC:
        unit.attributes[RETARGETED] = STRING.wrap(VPTO)
        if ctx.options.backend is None:
            ctx.warn(unit, f"asks for {VPTO}, but the top module's {BACKEND} retargets it to {EMITC}")
    unit.attributes[BACKEND] = STRING.wrap(chosen or named)


def _guard_functions(unit: ModuleOp) -> None:
    """C++ is built once for each core, and only a function's own kind becomes a guard."""
    if kind := own_kind(unit):
        for function in functions_in(unit):
            set_kind(function, own_kind(function) or kind)
