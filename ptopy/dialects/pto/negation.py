"""The one scalar op that `arith` lacks."""

from xdsl.irdl import irdl_op_definition, traits_def
from xdsl.traits import Pure

from ptopy.dialects.utils.constraints import SIGNLESS
from ptopy.dialects.utils.fields import operand_def, result_def
from ptopy.dialects.utils.format import Parsed, skip_promises
from ptopy.dialects.utils.op import DialectOp


@irdl_op_definition
class NegIOp(DialectOp):
    """0 - input, which wraps."""

    name = "pto.negi"
    input = operand_def(SIGNLESS, same_as="result")
    result = result_def(SIGNLESS)

    SYNTAX = " $input attr-dict : type(result)"
    traits = traits_def(Pure())

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parsed.read("$input")
        skip_promises(parsed)
        parsed.read("attr-dict : type(result)")
