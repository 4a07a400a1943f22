"""The one-pipe rule for subkernels. ptopy inlines them and does not need it, so it runs on request."""

from __future__ import annotations

from ptopy.dialects.func import Call, Func
from ptopy.dialects.functions import callee_of
from ptopy.dialects.pto.marks import SUBKERNEL, text_attribute
from ptopy.ir import walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.target import Arch, Pipe

ROLE_PIPES: dict[str | None, Pipe] = {"simd": Pipe.V, "cube": Pipe.M}


class VerifySubkernelPipeContract(FunctionPass):
    """Check that simd helpers use only the V pipe and cube helpers only M, in their callees too."""

    name = "pto-verify-subkernel-pipe-contract"

    def run_on(self, function: Func, arch: Arch, ctx: PassContext) -> None:
        role = text_attribute(function, SUBKERNEL)
        if role not in ROLE_PIPES:
            return
        violates = f"violates PTODSL subkernel pipe contract of the {role} helper '{function.symbol}'"
        reached = [function]
        for current in reached:
            for op in walk(current):
                if other := next((p.pipe for p in op.phases(arch) if p.pipe is not ROLE_PIPES[role]), None):
                    problem = op.error(f"{violates}: it runs on {other}, not {ROLE_PIPES[role]}")
                    raise problem.note("move it out of the helper", function.where)
                if isinstance(op, Call) and (callee := callee_of(op)) not in reached:
                    if (its_role := text_attribute(callee, SUBKERNEL)) not in (None, role):
                        raise op.error(f"{violates}: '{callee.symbol}' has a different pipe role, {its_role}")
                    reached.append(callee)
