"""An op of our own: its operands and effects, its C++ and its meaning."""

from xdsl.irdl import irdl_op_definition

from ptopy.plugin import READ, TILE, WRITE, CustomTileOp, operand_def


@irdl_op_definition
class MulAddOp(CustomTileOp):
    name = "demo.tmuladd"
    a, b, c = operand_def(TILE, READ), operand_def(TILE, READ), operand_def(TILE, READ)
    dst = operand_def(TILE, WRITE)

    def cpp(self, a, b, c, dst):
        return f"TMUL({dst}, {a}, {b});\npipe_barrier(PIPE_V);\nTADD({dst}, {dst}, {c});"

    def numpy(self, a, b, c):
        return a * b + c
