"""What a `pto.tileop.helper` may hold: low-level compute for one core, on the tiles that it is given."""

from xdsl.dialects.builtin import ArrayAttr, StringAttr
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation, SSAValue

from ptopy.dialects.pto.base import PtoOp, TileOp
from ptopy.dialects.pto.effects import core_of, pipe_effects, view_source
from ptopy.dialects.pto.marks import text_attribute
from ptopy.dialects.pto.sections import Section, running_core
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.attributes import dtype_of, text_of
from ptopy.dialects.utils.locations import op_error, place_of
from ptopy.dialects.utils.traits import is_removable
from ptopy.dialects.utils.traversal import defining_op, ops_in, walk
from ptopy.passes.normalize_sections.wrap_functions import wrap_body
from ptopy.target import Arch, Core, Pipe

TILEOP_KIND = "pto.tileop.kind"
_EFFECTS = "pto.tileop.effects"
_COMPUTE_PIPES = (Pipe.S, Pipe.V, Pipe.V2, Pipe.M)


def materialize(helper: FuncOp) -> None:
    _check_signature(helper)
    arch = arch_of(helper)
    own_section = _own_section(helper)
    ops = walk(own_section or helper)
    work: dict[Core, Operation] = {}
    for op in ops:
        if forbidden := _forbidden(op, arch):
            raise op_error(op, f"is not allowed here: tileop helpers must not contain {forbidden}")
        if core := core_of(op, arch) or (Core.VECTOR if pipe_effects(op, arch) else None):
            work.setdefault(core, op)
    if len(work) != 1:
        fault = "mixes Vector and Cube compute" if work else "contains no Vector or Cube compute"
        problem = op_error(helper, f"is a tileop helper that {fault}")
        for core, op in work.items():
            problem.note(f"'{op.name}' needs the {core} core", place_of(op))
        raise problem
    (kind,) = work
    if (stated := running_core(own_section or helper)) not in (None, kind):
        raise op_error(helper, f"is a tileop helper with {kind} compute, but is declared {stated}")
    helper.attributes[TILEOP_KIND] = StringAttr(kind.value)
    helper.attributes[_EFFECTS] = ArrayAttr(map(StringAttr, _effects(helper, ops, arch)))
    if own_section is None:
        wrap_body(helper, kind)


def _own_section(helper: FuncOp) -> Section | None:
    """The section that an earlier run of the pass gave it, so that printed IR compiles again."""
    first, *rest = ops_in(helper.body.blocks[0])
    is_ours = (
        isinstance(first, Section) and len(rest) == 1 and text_attribute(helper, TILEOP_KIND) == first.KIND
    )
    return first if is_ours else None  # type: ignore[return-value]


def _check_signature(helper: FuncOp) -> None:
    if helper.is_declaration:
        raise op_error(helper, "is a tileop helper, which must have a body")
    if len(helper.regions[0].blocks) != 1 or helper.function_type.outputs.data:
        raise op_error(helper, "is a tileop helper, which must have one block and return nothing")
    for type_ in helper.function_type.inputs.data:
        if not isinstance(type_, TileBufType) and dtype_of(type_) is None:
            raise op_error(
                helper, f"is a tileop helper, which takes only tiles and scalars, got {text_of(type_)}"
            )


def _forbidden(op: Operation, arch: Arch) -> str | None:
    effects = pipe_effects(op, arch)
    if isinstance(op, Section):
        return "pre-existing sections"
    if isinstance(op, CallOp):
        return "calls"
    if isinstance(op, PtoOp) and op.IS_SIMT:
        return "SIMT operations directly; launch a pto.simt_entry function instead"
    makes_tile = any(isinstance(type_, TileBufType) for type_ in op.result_types)
    if isinstance(op, TileOp) or (makes_tile and not op.regions and view_source(op) is None):
        return "Tile allocation or high-level TileOps"
    if isinstance(op, PtoOp) and (
        op.signalled_pipes() or not (op.SETTLES_CORE or is_removable(op) or effects)
    ):
        return "pipe synchronization"
    return "MTE data movement" if any(effect.pipe not in _COMPUTE_PIPES for effect in effects) else None


def _effects(helper: FuncOp, ops: list[Operation], arch: Arch) -> list[str]:
    arguments = helper.body.blocks[0].args
    tiles: set[SSAValue] = {argument for argument in arguments if isinstance(argument.type, TileBufType)}

    def touched(values: list[SSAValue]) -> set[SSAValue]:
        roots = {_root(value) for value in values}
        return roots if roots <= tiles else tiles  # an address of unknown origin may be in any tile

    effects = [effect for op in ops for effect in pipe_effects(op, arch)]
    read = touched([value for effect in effects for value in effect.reads])
    written = touched([value for effect in effects for value in effect.writes])
    return ["read" * (each in read) + "write" * (each in written) or "none" for each in arguments]


def _root(value: SSAValue) -> SSAValue:
    while (op := defining_op(value)) is not None and (source := view_source(op)) is not None:
        value = source
    return value
