"""The two ops of MLIR's `arith` that xDSL lacks."""

from xdsl.dialects import arith
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import IRDLOperation, irdl_op_definition, traits_def
from xdsl.traits import Pure

from ptopy.dialects.utils.constraints import SIGNLESS
from ptopy.dialects.utils.fields import operand_def, result_def


@irdl_op_definition
class IndexCastUIOp(IRDLOperation):
    """A cast to or from index that extends with zeros."""

    name = "arith.index_castui"
    input = operand_def(SIGNLESS)
    result = result_def(SIGNLESS)
    traits = traits_def(Pure())
    assembly_format = arith.IndexCastOp.assembly_format

    def __init__(self, input: SSAValue | Operation, target_type: Attribute) -> None:
        super().__init__(operands=[input], result_types=[target_type])


@irdl_op_definition
class RemfOp(arith.FloatingPointLikeBinaryOperation):
    """The remainder, with the sign of `lhs`."""

    name = "arith.remf"
    traits = traits_def(Pure())
