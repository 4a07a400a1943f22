"""A thread's loads and stores of gm, with hints for the caches. `pto.load` and `pto.store` work there too."""

from xdsl.irdl import irdl_op_definition, traits_def
from xdsl.printer import Printer

from ptopy.dialects.pto.rules import same_dtype
from ptopy.dialects.utils.attributes import INDEX_TYPE
from ptopy.dialects.utils.constraints import I32, I64, INDEX
from ptopy.dialects.utils.fields import READ, WRITE, operand_def, prop_def, result_def
from ptopy.dialects.utils.format import Parsed, write
from ptopy.dialects.utils.packed import SCALAR_OR_PACKED
from ptopy.dialects.utils.properties import Keyword
from ptopy.dialects.utils.traits import Removable
from ptopy.dialects.vpto.base import pointer_into
from ptopy.dialects.vpto.simt.base import ThreadOp
from ptopy.target import Pipe, Space

# The first choice of each is the default.
L1 = Keyword(("cache", "uncache"))
LOAD_L2 = Keyword(
    "nmfv nmlv nmprs nmpref nakeep naclean nadrop idsfv idslv idsprs idspref exfv exlv exprs expref".split()
)
STORE_L2 = Keyword(
    "nmfv nmlv nmprs nmred naci napw napi nared wbhfv wbhlv wbhprs wbhred wtsfv wtslv wtsprs wtsred".split()
)
L2_CLAUSE = "[? l2cache($l2cache)?]"

_GM = pointer_into(Space.GM)
_OFFSET = INDEX | I32 | I64
_ELEMENT = f"$ptr[$offset][? l1cache($l1cache)?]{L2_CLAUSE} attr-dict : "


class GlobalAccess(ThreadOp):
    """`SYNTAX` ends at the types, among which that of an `index` offset may be left out."""

    l1cache = prop_def(L1, L1.choices[0])

    RUNS_ON = Pipe.V
    RULES = [same_dtype("ptr value")]

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        parser = parsed.parser
        parsed.read(cls.SYNTAX)
        start, types = parser.pos, parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)
        if "value" not in parsed.operands:
            parser.parse_characters("->")
            types.append(parser.parse_type())
        if len(types) not in (2, 3):
            parser.raise_error(f"expected the types of the pointer and the value in '{cls.name}'", start)
        parsed.types |= {"ptr": types[:1], "offset": types[1:-1] or [INDEX_TYPE], "value": types[-1:]}

    def print(self, printer: Printer) -> None:
        is_index = self.operands[1].type == INDEX_TYPE
        types = f"type(ptr{'' if is_index else ', offset'}){' ->' if self.results else ','} type(value)"
        write(printer, self, self.SYNTAX + types)


@irdl_op_definition
class LdgOp(GlobalAccess):
    """ptr[offset]"""

    name = "pto.ldg"
    ptr = operand_def(_GM, READ)
    offset = operand_def(_OFFSET)
    value = result_def(SCALAR_OR_PACKED)
    l2cache = prop_def(LOAD_L2, LOAD_L2.choices[0])

    SYNTAX = f" {_ELEMENT}"
    traits = traits_def(Removable())


@irdl_op_definition
class StgOp(GlobalAccess):
    """ptr[offset] = value"""

    name = "pto.stg"
    ptr = operand_def(_GM, WRITE)
    offset = operand_def(_OFFSET)
    value = operand_def(SCALAR_OR_PACKED)
    l2cache = prop_def(STORE_L2, STORE_L2.choices[0])

    SYNTAX = f" $value, {_ELEMENT}"
