"""Subkernel auto-sync: flags and barriers for a kernel whose work stands in helpers.

    func.func private @square(%t: !tile) attributes {pto.ptodsl.subkernel_helper = "simd"} {
      pto.tmul ins(%t, %t) outs(%t) }
    func.func @kernel(...) {
      pto.tload ins(%in) outs(%t)
      func.call @square(%t)
      pto.tstore ins(%t) outs(%out) }

becomes

    func.func @kernel(...) {
      pto.tload ins(%in) outs(%t)
      pto.set_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
      pto.wait_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
      pto.tmul ins(%t, %t) outs(%t)
      pto.set_flag[<PIPE_V>, <PIPE_MTE3>, <EVENT_ID0>]
      pto.wait_flag[<PIPE_V>, <PIPE_MTE3>, <EVENT_ID0>]
      pto.tstore ins(%t) outs(%out)
      pto.barrier <PIPE_ALL> }

1. Inline each helper, callees first, into a section of its own core (`inline_helpers.py`). A helper may so
   use any pipes: no call has to stand for one op on one pipe. `verify_pipe_contract.py` has that rule, on
   request.
2. A call that stays counts as all that its callee does, on the caller's operands (`analysis/calls.py`).
3. Synchronise each core on its own (`passes/sync`): find the ops that touch the same bytes, order each such
   pair with a flag or a barrier unless another already does, and give the flags their ids.

`pto-lower` runs the two halves apart, because tiles get their addresses in between.
"""

from xdsl.dialects.builtin import ModuleOp

from ptopy.passes.base import PassContext
from ptopy.passes.subkernel_sync.inline_helpers import inline_helpers
from ptopy.passes.sync.insert_sync import InsertSync


class SubkernelSync(InsertSync):
    """Inline the helpers, then order every conflict between instructions with flags and barriers."""

    name = "pto-subkernel-sync"
    keeps_functions = False

    def run(self, module: ModuleOp, ctx: PassContext) -> None:
        inline_helpers(module)
        super().run(module, ctx)
