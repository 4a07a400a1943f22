"""Vector scopes: the code that a Vector core runs as one instruction."""

from __future__ import annotations

from collections.abc import Sequence

from ptopy.dialects.func import Call
from ptopy.dialects.functions import callee_of
from ptopy.dialects.pto.base import PtoOp, TileOp
from ptopy.dialects.pto.marks import is_helper
from ptopy.dialects.pto.regions import as_one_instruction
from ptopy.dialects.pto.sections import PlainRegion
from ptopy.dialects.vpto.base import Token, VectorOp
from ptopy.ir import Op, Phase, Prop, walk
from ptopy.target import Arch, Pipe


class VecScope(VectorOp, PlainRegion):
    """Ops on registers, with the loops and the scalar arithmetic around them."""

    name = "pto.vecscope"

    runs_on = Pipe.V

    def check_context(self, arch: Arch) -> None:
        super().check_context(arch)
        for op in walk(self):
            if not fits_in_scope(op, arch) and not (isinstance(op, Call) and is_helper(callee_of(op))):
                raise op.error(
                    "cannot stand in a pto.vecscope",
                    "a scope holds ops on registers, scalar arithmetic, loops and branches; move it out",
                )

    def phases(self, arch: Arch) -> Sequence[Phase]:
        whole, ops = as_one_instruction(self, arch), walk(self)
        passed = [v for op in ops if isinstance(op, Call) for v in op.inputs if hasattr(v.type, "space")]
        phases = [Phase(Pipe.V, [*whole.reads, *passed], [*whole.writes, *passed])]
        return phases + [phase for op in ops if op.runs_on is Pipe.S for phase in op.phases(arch)]


def fits_in_scope(op: Op, arch: Arch) -> bool:
    """Whether the op itself, apart from what it holds, may stand in a vector scope."""
    if isinstance(op, VectorOp):
        return not isinstance(op, VecScope)
    if isinstance(op, PtoOp):
        return not isinstance(op, TileOp) and (op.removable or op.pipe(arch) is Pipe.S)
    return not isinstance(op, Call)


class MemBar(VectorOp):
    """Within a scope, finish the earlier stores, loads, or both, before the later accesses."""

    name = "pto.mem_bar"
    kind = Prop(Token(("VV_ALL", "VST_VLD", "VLD_VST")))

    syntax = " $kind attr-dict"
