"""What a `pto.tileop.helper` may hold: low-level compute for one core, on the tiles that it is given."""

from __future__ import annotations

from xdsl.dialects.builtin import ArrayAttr, StringAttr
from xdsl.ir import SSAValue

from ptopy.dialects.func import Call, Func
from ptopy.dialects.pto.base import PtoOp, TileOp
from ptopy.dialects.pto.marks import text_attribute
from ptopy.dialects.pto.sections import Section, running_core
from ptopy.dialects.pto.tile_type import TileType
from ptopy.ir import Op, defining_op, dtype_of, ops_in, text_of, walk
from ptopy.ir.verifier import arch_of
from ptopy.passes.normalize_sections.wrap_functions import wrap_body
from ptopy.target import Arch, Core, Pipe

TILEOP_KIND = "pto.tileop.kind"
_EFFECTS = "pto.tileop.effects"
_COMPUTE_PIPES = (Pipe.S, Pipe.V, Pipe.V2, Pipe.M)


def materialize(helper: Func) -> None:
    _check_signature(helper)
    arch = arch_of(helper)
    own_section = _own_section(helper)
    ops = walk(own_section or helper)
    work: dict[Core, Op] = {}
    for op in ops:
        if forbidden := _forbidden(op, arch):
            raise op.error(f"is not allowed here: tileop helpers must not contain {forbidden}")
        if core := op.core(arch) or (Core.VECTOR if op.phases(arch) else None):
            work.setdefault(core, op)
    if len(work) != 1:
        fault = "mixes Vector and Cube compute" if work else "contains no Vector or Cube compute"
        problem = helper.error(f"is a tileop helper that {fault}")
        for core, op in work.items():
            problem.note(f"'{op.name}' needs the {core} core", op.where)
        raise problem
    (kind,) = work
    if (stated := running_core(own_section or helper)) not in (None, kind):
        raise helper.error(f"is a tileop helper with {kind} compute, but is declared {stated}")
    helper.attributes[TILEOP_KIND] = StringAttr(kind.value)
    helper.attributes[_EFFECTS] = ArrayAttr(map(StringAttr, _effects(helper, ops, arch)))
    if own_section is None:
        wrap_body(helper, kind)


def _own_section(helper: Func) -> Section | None:
    """The section that an earlier run of the pass gave it, so that printed IR compiles again."""
    first, *rest = ops_in(helper.entry_block)
    is_ours = (
        isinstance(first, Section) and len(rest) == 1 and text_attribute(helper, TILEOP_KIND) == first.kind
    )
    return first if is_ours else None  # type: ignore[return-value]


def _check_signature(helper: Func) -> None:
    if helper.is_declaration:
        raise helper.error("is a tileop helper, which must have a body")
    if len(helper.regions[0].blocks) != 1 or helper.output_types:
        raise helper.error("is a tileop helper, which must have one block and return nothing")
    for type_ in helper.input_types:
        if not isinstance(type_, TileType) and dtype_of(type_) is None:
            raise helper.error(
                f"is a tileop helper, which takes only tiles and scalars, got {text_of(type_)}"
            )


def _forbidden(op: Op, arch: Arch) -> str | None:
    phases = op.phases(arch)
    if isinstance(op, Section):
        return "pre-existing sections"
    if isinstance(op, Call):
        return "calls"
    if isinstance(op, PtoOp) and op.is_simt:
        return "SIMT operations directly; launch a pto.simt_entry function instead"
    makes_tile = any(isinstance(type_, TileType) for type_ in op.result_types)
    if isinstance(op, TileOp) or (makes_tile and not op.regions and op.aliased() is None):
        return "Tile allocation or high-level TileOps"
    if isinstance(op, PtoOp) and (op.signalled_pipes() or not (op.settles_core or op.removable or phases)):
        return "pipe synchronization"
    return "MTE data movement" if any(phase.pipe not in _COMPUTE_PIPES for phase in phases) else None


def _effects(helper: Func, ops: list[Op], arch: Arch) -> list[str]:
    arguments = helper.entry_block.args
    tiles: set[SSAValue] = {argument for argument in arguments if isinstance(argument.type, TileType)}

    def touched(values: list[SSAValue]) -> set[SSAValue]:
        roots = {_root(value) for value in values}
        return roots if roots <= tiles else tiles  # an address of unknown origin may be in any tile

    phases = [phase for op in ops for phase in op.phases(arch)]
    read = touched([value for phase in phases for value in phase.reads])
    written = touched([value for phase in phases for value in phase.writes])
    return ["read" * (each in read) + "write" * (each in written) or "none" for each in arguments]


def _root(value: SSAValue) -> SSAValue:
    while (op := defining_op(value)) is not None and (source := op.aliased()) is not None:
        value = source
    return value
