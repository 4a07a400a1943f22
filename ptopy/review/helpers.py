"""`helper-single-pipe`: auto-sync runs before inlining, and takes a helper's call for one op on one pipe."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ptopy.dialects.builtin import Module
from ptopy.dialects.constraints import ANY
from ptopy.dialects.func import Call
from ptopy.dialects.functions import callee_of, functions_in, is_private
from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.flags import EXIT_BARRIER, FlagOp
from ptopy.dialects.pto.marks import SUBKERNEL, is_helper, text_attribute
from ptopy.ir import (
    STRING,
    SYMBOL,
    Op,
    Operands,
    OptionalProp,
    Phase,
    Prop,
    Results,
    dtype_of,
    erase,
    insert_before,
    replace_uses,
    walk,
)
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.normalize_sections.tileop_contract import TILEOP_KIND
from ptopy.passes.policy import Policy
from ptopy.passes.subkernel_sync.inline_helpers import InlineBackendHelpers
from ptopy.passes.subkernel_sync.verify_pipe_contract import ROLE_PIPES, VerifySubkernelPipeContract
from ptopy.target import Arch, Pipe

_PIPES = ROLE_PIPES | {"vector": Pipe.V}


class OpaqueCall(PtoOp):
    """A call whose callee auto-sync cannot see. It is on its role's pipe; a simt helper is on none."""

    name = "review.opaque_call"
    arguments = Operands(ANY)
    outputs = Results(ANY)
    callee = Prop(SYMBOL)
    role = OptionalProp(STRING)

    syntax = " $callee($arguments) attr-dict : (type(arguments)) -> (type(outputs))"

    def pipe(self, arch: Arch) -> Pipe | None:
        return _PIPES.get(self.role)

    def phases(self, arch: Arch) -> Sequence[Phase]:
        memory = [value for value in self.arguments if dtype_of(value.type) is None]
        return [Phase(pipe, memory, memory)] if (pipe := self.pipe(arch)) else []


def _recast(call: Call | OpaqueCall, cls: type[Op], **fields: Any) -> None:
    made = cls.make(
        arguments=list(call.arguments), outputs=list(call.result_types), callee=call.callee, **fields
    )
    for old, new in zip(call.results, insert_before(call, made).results, strict=True):
        replace_uses(old, new)
    erase(call)


class HideHelpers(Pass):
    """Make each call of a helper opaque."""

    name = "review-hide-helpers"

    def run(self, module: Module, ctx: PassContext) -> None:
        for op in walk(module):
            if isinstance(op, Call) and is_helper(helper := callee_of(op)):
                role = text_attribute(helper, TILEOP_KIND) or text_attribute(helper, SUBKERNEL)
                _recast(op, OpaqueCall, role=role)


class RevealHelpers(Pass):
    """Undo review-hide-helpers, and drop the exit barrier of each callee that needed no flag."""

    name = "review-reveal-helpers"

    def run(self, module: Module, ctx: PassContext) -> None:
        for function in functions_in(module):
            ops = walk(function)
            drains = not is_private(function) or any(isinstance(op, FlagOp) for op in ops)
            for op in ops:
                if isinstance(op, OpaqueCall):
                    _recast(op, Call)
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
