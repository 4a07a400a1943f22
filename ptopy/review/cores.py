"""`ambiguous-op-absorbed`: an op that the rules cannot classify follows its neighbours."""

from xdsl.ir import Operation

from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.effects import core_of
from ptopy.dialects.pto.fifo import Transfer
from ptopy.dialects.pto.sections import running_core
from ptopy.dialects.pto.transfers import TLoadOp, TStoreOp
from ptopy.passes.normalize_sections.kinds import CorePolicy
from ptopy.target import Arch, Core, Pipe, Space


class RefuseAmbiguousOps(CorePolicy):
    """An op on mat tiles alone is judged by its pipe, and one that stays unclassified is an error.

    So is a push or a pop outside all sections, which the review took the verifier to let through.
    """

    waived = (Transfer,)

    def core_of(self, op: Operation, arch: Arch) -> Core | None:
        if isinstance(op, Transfer):
            return running_core(op)
        if not isinstance(op, TileOp) or isinstance(op, TLoadOp | TStoreOp):
            return core_of(op, arch)
        spaces = {value.type.space for value in op.buffers()} - {Space.MAT}
        cores = {space.core for space in spaces}
        if cores - {None}:
            return Core.CUBE if Core.CUBE in cores else Core.VECTOR
        pipe = op.pipe(arch)
        return Core.VECTOR if pipe is Pipe.S else pipe.core if pipe else None

    def is_ambiguous(self, op: Operation, arch: Arch) -> bool:
        return isinstance(op, TileOp | Transfer)


class AbsorbAmbiguousOps(RefuseAmbiguousOps):
    """The same rules, but an unclassified op goes to the core of the work beside it."""

    absorbs_ambiguous_ops = True
