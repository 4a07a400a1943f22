"""Ops that work element by element, over the valid shape of `dst`. A5 leaves `tmp` alone."""

from collections.abc import Sequence

from xdsl.ir import SSAValue

from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.vector.base import VectorOp
from ptopy.dialects.pto.vector.broadcasts import Combine
from ptopy.dialects.pto.vector.compound import TAxpyOp
from ptopy.dialects.pto.vector.partial import Partial
from ptopy.passes.vpto.expand.expansion import Expansion, template
from ptopy.passes.vpto.expand.registers.formulas import FORMULAS, computation
from ptopy.passes.vpto.expand.registers.matrices import Matrix, matrix
from ptopy.passes.vpto.expand.registers.sweeps import Source, sweep


def _operands(x: Expansion, values: Sequence[SSAValue], dst: SSAValue) -> tuple[Matrix, list[Source]]:
    """Whole tiles in the same boxes are each one run."""
    tiles, last = (
        {each: x.tile(each) for each in (*values, dst) if isinstance(each.type, TileBufType)},
        x.tile(dst),
    )
    is_whole = [each.known for each in last.shape] == list(last.type.shape)
    if last.type.is_boxed and is_whole and all(each.type.has_layout_of(last.type) for each in tiles.values()):
        count = last.type.size // last.type.element_size
        found = {key: Matrix.of(each).shaped(1, count).strided(count, 1) for key, each in tiles.items()}
    else:
        found = {key: matrix(x, key) for key in tiles}
    return found[dst], [found.get(each, each) for each in values]


@template(*(cls for cls in FORMULAS if not issubclass(cls, Combine | Partial)))
def _elementwise(x: Expansion, op: VectorOp) -> None:
    """Where the library divides on the scalar unit, sync may count on either pipe."""
    named = {field.name: getattr(op, field.name) for field in op.fields.operands}
    dst, _ = named.pop("dst"), named.pop("tmp", None)
    target, sources = _operands(x, [*named.values(), *[dst] * isinstance(op, TAxpyOp)], dst)
    function = computation(op, target.dtype)
    with x.between_flags(op.reserved_events(x.arch)[::-1]):
        sweep(x, target, sources, function, function.width)
