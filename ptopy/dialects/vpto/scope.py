"""Vector scopes: the code that a Vector core runs as one instruction."""

from collections.abc import Sequence
from itertools import product

from xdsl.dialects.func import CallOp
from xdsl.ir import Operation, SSAValue
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import PipeEffects, PtoOp, TileOp
from ptopy.dialects.pto.effects import pipe_effects, runs_on
from ptopy.dialects.pto.functions import callee_of
from ptopy.dialects.pto.marks import is_helper
from ptopy.dialects.pto.regions import as_one_instruction, seen_outside
from ptopy.dialects.pto.sections import PlainRegion
from ptopy.dialects.utils.fields import prop_def
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.properties import Token
from ptopy.dialects.utils.traits import is_removable
from ptopy.dialects.utils.traversal import walk
from ptopy.dialects.vpto.base import VectorOp
from ptopy.target import Arch, Pipe


@irdl_op_definition
class VecScopeOp(VectorOp, PlainRegion):
    """Ops on registers, with the loops and the scalar arithmetic around them."""

    name = "pto.vecscope"

    RUNS_ON = Pipe.V

    def verify_context(self, arch: Arch) -> None:
        super().verify_context(arch)
        for op in walk(self):
            if not fits_in_scope(op, arch) and not (isinstance(op, CallOp) and is_helper(callee_of(op))):
                raise op_error(
                    op,
                    "cannot stand in a pto.vecscope",
                    "a scope holds ops on registers, scalar arithmetic, loops and branches; move it out",
                )

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        whole, ops = as_one_instruction(self, arch), walk(self)
        passed = [v for op in ops if isinstance(op, CallOp) for v in op.operands if hasattr(v.type, "space")]
        effects = [PipeEffects(Pipe.V, [*whole.reads, *passed], [*whole.writes, *passed])]
        return effects + [effect for op in ops if runs_on(op) is Pipe.S for effect in pipe_effects(op, arch)]

    def inner_accesses(self, pointer: SSAValue, arch: Arch) -> Sequence[tuple[SSAValue, Operation]]:
        ops = (op for op in walk(self) if isinstance(op, CallOp) or pipe_effects(op, arch))
        buffers = ((each, op) for op in ops for each in op.operands if hasattr(each.type, "space"))
        return [(each, op) for each, op in buffers if pointer in (each, seen_outside(self, each))]


def fits_in_scope(op: Operation, arch: Arch) -> bool:
    """Whether the op itself, apart from what it holds, may stand in a vector scope."""
    if isinstance(op, VectorOp):
        return not isinstance(op, VecScopeOp)
    if isinstance(op, PtoOp):
        return not isinstance(op, TileOp) and (is_removable(op) or op.pipe(arch) is Pipe.S)
    return not isinstance(op, CallOp)


_ACCESSES = {"V": ("VLD", "VST"), "S": ("LD", "ST")}  # of registers, and of scalars


def _barriers() -> dict[str, list[tuple[str, str]]]:
    """Two loads need no order."""
    kinds: dict[str, list[tuple[str, str]]] = {}
    for first, second in product(_ACCESSES, repeat=2):
        pairs = list(product(_ACCESSES[first], _ACCESSES[second]))[1:]
        kinds |= {f"{first}{second}_ALL": pairs} | {"_".join(pair): [pair] for pair in pairs}
    return kinds


BARRIERS = _barriers()  # for each kind, the pairs of an earlier and a later access that it orders


@irdl_op_definition
class MemBarOp(VectorOp):
    """Within a scope, finish the earlier accesses of one kind before the later ones of another."""

    name = "pto.mem_bar"
    kind = prop_def(Token(BARRIERS))

    SYNTAX = " $kind attr-dict"
