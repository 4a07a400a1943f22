"""`helper-single-pipe`: auto-sync runs before inlining, and takes a helper's call for one op on one pipe."""

from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import CallOp
from xdsl.irdl import irdl_op_definition

from ptopy.dialects.pto.base import PipeEffects, PtoOp
from ptopy.dialects.pto.flags import EXIT_BARRIER, FlagOp
from ptopy.dialects.pto.functions import callee_of, functions_in, is_private
from ptopy.dialects.pto.marks import SUBKERNEL, is_helper, text_attribute
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.constraints import ANY
from ptopy.dialects.utils.editing import erase, insert_before, replace
from ptopy.dialects.utils.fields import opt_prop_def, prop_def, var_operand_def, var_result_def
from ptopy.dialects.utils.properties import STRING, SYMBOL, unwrap
from ptopy.dialects.utils.traversal import walk
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.normalize_sections.tileop_contract import TILEOP_KIND
from ptopy.passes.policy import Policy
from ptopy.passes.subkernel_sync.inline_helpers import InlineBackendHelpers
from ptopy.passes.subkernel_sync.verify_pipe_contract import ROLE_PIPES, VerifySubkernelPipeContract
from ptopy.target import Arch, Pipe

_PIPES = ROLE_PIPES | {"vector": Pipe.V}


@irdl_op_definition
class OpaqueCallOp(PtoOp):
    """A call whose callee auto-sync cannot see. It is on its role's pipe; a simt helper is on none."""

    name = "review.opaque_call"
    arguments = var_operand_def(ANY)
    outputs = var_result_def(ANY)
    callee = prop_def(SYMBOL)
    role = opt_prop_def(STRING)

    SYNTAX = " $callee($arguments) attr-dict : (type(arguments)) -> (type(outputs))"

    def pipe(self, arch: Arch) -> Pipe | None:
        return _PIPES.get(unwrap(self.role))

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        memory = [value for value in self.arguments if dtype_of(value.type) is None]
        return [PipeEffects(pipe, memory, memory)] if (pipe := self.pipe(arch)) else []


class HideHelpers(Pass):
    """Make each call of a helper opaque."""

    name = "review-hide-helpers"

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        for op in walk(module):
            if isinstance(op, CallOp) and is_helper(helper := callee_of(op)):
                role = text_attribute(helper, TILEOP_KIND) or text_attribute(helper, SUBKERNEL)
                made = OpaqueCallOp(
                    arguments=op.arguments, outputs=op.result_types, callee=op.callee, role=role
                )
                replace(op, insert_before(op, made).results)


class RevealHelpers(Pass):
    """Undo review-hide-helpers, and drop the exit barrier of each callee that needed no flag."""

    name = "review-reveal-helpers"

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        for function in functions_in(module):
            ops = walk(function)
            drains = not is_private(function) or any(isinstance(op, FlagOp) for op in ops)
            for op in ops:
                if isinstance(op, OpaqueCallOp):
                    replace(op, insert_before(op, CallOp(op.callee, op.arguments, op.result_types)).results)
                elif EXIT_BARRIER in op.attributes and not drains:
                    erase(op)


class SyncThenInline(Policy):
    """A call counts as one op on V or M, whatever the helper holds, and is inlined after auto-sync."""

    passes = (HideHelpers, RevealHelpers)

    def rearrange(self, passes: list[str]) -> list[str]:
        inline = InlineBackendHelpers.name
        syncs = [name for name in passes if name.endswith("-sync")]
        if not syncs:
            return passes
        around = {inline: [], syncs[-1]: [HideHelpers.name, syncs[-1], RevealHelpers.name, inline]}
        return [each for name in passes for each in around.get(name, [name])]


class AssertOnePipe(SyncThenInline):
    """The same, but a helper that reaches another pipe is refused."""

    def rearrange(self, passes: list[str]) -> list[str]:
        return [VerifySubkernelPipeContract.name, *super().rearrange(passes)]
