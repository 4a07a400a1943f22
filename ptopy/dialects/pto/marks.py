"""The attributes that say how a module is compiled, and how a function is called from elsewhere."""

from collections.abc import Sequence

from xdsl.dialects.builtin import DenseArrayBase, ModuleOp, StringAttr, i64
from xdsl.ir import Operation

from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.traversal import parent_of
from ptopy.target import Core

BACKEND = "pto.backend"
EMITC, VPTO = "emitc", "vpto"
VISIBILITY = "pto.visibility"
LOGICAL_NAME = "pto.ptodsl.logical_name"
SUBKERNEL = "pto.ptodsl.subkernel_helper"
SUBKERNEL_CORES = {"simd": Core.VECTOR, "simt": Core.VECTOR, "cube": Core.CUBE}
GRID = "pto.grid"
TILEOP_HELPER = "pto.tileop.helper"
SIMT_ENTRY, SIMT_MAX_THREADS = "pto.simt_entry", "pto.simt_max_threads"


def text_attribute(op: Operation, key: str) -> str | None:
    stored = op.attributes.get(key)
    if stored is not None and not isinstance(stored, StringAttr):
        raise op_error(op, f"expects {key} to be a string, got {stored}")
    return None if stored is None else stored.data


def own_backend(module: Operation) -> str | None:
    """The backend that the module itself names."""
    named = text_attribute(module, BACKEND)
    if named is not None and named.lower() not in (EMITC, VPTO):
        raise op_error(
            module, f"has an invalid {BACKEND} '{named}'", f"the backends are '{EMITC}' and '{VPTO}'"
        )
    return named and named.lower()


def role_core(function: Operation) -> Core | None:
    """The core that a subkernel helper's role names."""
    role = text_attribute(function, SUBKERNEL)
    if role is not None and role not in SUBKERNEL_CORES:
        raise op_error(function, f"has the unknown {SUBKERNEL} '{role}'", "the roles are simd, simt and cube")
    return SUBKERNEL_CORES.get(role or "")


def grid_of(function: Operation) -> tuple[int, ...]:
    """The extents of the launch that an entry was written for, x first; empty if it names none."""
    if (stored := function.attributes.get(GRID)) is None:
        return ()
    is_integers = isinstance(stored, DenseArrayBase) and stored.elt_type == i64
    extents: tuple[int, ...] = tuple(stored.get_values()) if is_integers else ()  # type: ignore[attr-defined]
    if not 1 <= len(extents) <= 3 or min(extents) < 1:
        raise op_error(
            function, f"expects {GRID} to be one to three extents, as array<i64: 4, 2>; got {stored}"
        )
    return extents


def set_grid(function: Operation, extents: Sequence[int]) -> None:
    function.attributes[GRID] = DenseArrayBase.from_list(i64, extents)


def is_simt_entry(function: Operation) -> bool:
    """Whether a call of it runs its body on many threads."""
    return SIMT_ENTRY in function.attributes


def is_helper(function: Operation) -> bool:
    """Whether its calls are to be replaced by its body."""
    is_marked = SUBKERNEL in function.attributes or TILEOP_HELPER in function.attributes
    return is_marked and not is_simt_entry(function)


def backend_of(op: Operation, flag: str | None) -> str:
    """The flag's, or else that of the outermost module around the op that names one."""
    chosen, module = None, parent_of(op, ModuleOp)
    while module is not None:
        chosen, module = own_backend(module) or chosen, parent_of(module, ModuleOp)
    return flag or chosen or EMITC
