"""The plugin: `t = a * b; dst = t + c` becomes one op, which needs no tile for `t`."""

from fused_op import MulAddOp
from xdsl.rewriter import Rewriter

from ptopy.dialects import pto
from ptopy.plugin import Accesses, FunctionPass


class FuseMulAdd(FunctionPass):
    """Fuse a product into the sum that is its only reader."""

    name = "demo-fuse"
    before = "pto-plan-memory"

    def run_on(self, function, arch, ctx):
        for add in [op for op in function.walk() if isinstance(op, pto.TAddOp)]:
            users = [use.operation for use in add.src0.uses]
            mul = next((op for op in users if isinstance(op, pto.TMulOp) and op.dst is add.src0), None)
            if mul and mul.parent is add.parent and mul.is_before_in_block(add) and len(users) == 2:
                facts, inputs = Accesses(function), (mul.src0, mul.src1, add.src1)
                is_plain = all(x.type == add.dst.type == mul.dst.type for x in inputs)
                is_apart = not any(facts.may_alias(x, y) for x in inputs for y in (mul.dst, add.dst))
                is_free = facts.can_move_before(mul, add) and not facts.is_live_after(mul.dst, add)
                if is_plain and is_apart and is_free and None not in add.dst.type.valid_shape:
                    fused = MulAddOp(*inputs, dst=add.dst)
                    fused.location = add.location
                    Rewriter.replace_op(add, fused)
                    Rewriter.erase_op(mul)
