"""The scalar types that fields accept."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Attribute, SSAValue

from ptopy import ir
from ptopy.ir import Constraint, Op, text_of

ANY: Constraint[Any] = Constraint("of any type", lambda _: True)
INDEX = Constraint.exactly(ir.INDEX)
I1 = Constraint.exactly(ir.I1)
I32 = Constraint.exactly(ir.I32)
I64 = Constraint.exactly(ir.I64)
F32 = Constraint.exactly(ir.F32)
SCALAR = Constraint.scalar("a scalar", lambda _: True)
INTEGER = Constraint.scalar("an integer or index", lambda dtype: not dtype.is_float)
SIGNLESS = Constraint.scalar("a signless integer or index", lambda dtype: dtype.name[0] == "i")
FLOAT = Constraint.scalar("a float", lambda dtype: dtype.is_float)
# The one vector type: how many records `tmrgsort` took from each list.
MERGE_COUNTS: Constraint[Any] = Constraint(
    "vector<4xi16>", lambda type_: type_.name == "vector" and str(type_) == "vector<4xi16>"
)


def types_text(types: Sequence[Attribute]) -> str:
    return f"({', '.join(map(text_of, types))})"


def check_types(op: Op, what: str, values: Sequence[SSAValue], wanted: Sequence[Attribute]) -> None:
    found = [value.type for value in values]
    if found != list(wanted):
        raise op.error(f"expects {what} of types {types_text(wanted)}, got {types_text(found)}")
