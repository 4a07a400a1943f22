"""The one-pipe rule for subkernels. ptopy inlines them and does not need it, so it runs on request."""

from xdsl.dialects.func import CallOp, FuncOp

from ptopy.dialects.pto.effects import pipe_effects
from ptopy.dialects.pto.functions import callee_of
from ptopy.dialects.pto.marks import SUBKERNEL, text_attribute
from ptopy.dialects.utils.locations import op_error, place_of
from ptopy.dialects.utils.traversal import walk
from ptopy.passes.base import FunctionPass, PassContext
from ptopy.target import Arch, Pipe

ROLE_PIPES: dict[str | None, Pipe] = {"simd": Pipe.V, "cube": Pipe.M}


class VerifySubkernelPipeContract(FunctionPass):
    """Check that simd helpers use only the V pipe and cube helpers only M, in their callees too."""

    name = "pto-verify-subkernel-pipe-contract"

    def run_on(self, function: FuncOp, arch: Arch, ctx: PassContext) -> None:
        role = text_attribute(function, SUBKERNEL)
        if role not in ROLE_PIPES:
            return
        violates = f"violates PTODSL subkernel pipe contract of the {role} helper '{function.sym_name.data}'"
        reached = [function]
        for current in reached:
            for op in walk(current):
                if other := next(
                    (p.pipe for p in pipe_effects(op, arch) if p.pipe is not ROLE_PIPES[role]), None
                ):
                    problem = op_error(op, f"{violates}: it runs on {other}, not {ROLE_PIPES[role]}")
                    raise problem.note("move it out of the helper", place_of(function))
                if isinstance(op, CallOp) and (callee := callee_of(op)) not in reached:
                    if (its_role := text_attribute(callee, SUBKERNEL)) not in (None, role):
                        raise op_error(
                            op, f"{violates}: '{callee.sym_name.data}' has a different pipe role, {its_role}"
                        )
                    reached.append(callee)
