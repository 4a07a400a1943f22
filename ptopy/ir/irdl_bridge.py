"""Derives what xDSL's own tools expect of an op class from what the class declares."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

from xdsl import irdl, traits
from xdsl.utils.exceptions import VerifyException

from ptopy.diagnostics import CompileError
from ptopy.ir.fields import SEGMENT_SIZES

if TYPE_CHECKING:
    from ptopy.ir.op import Op

_OPERANDS = {(1, 1): irdl.OperandDef, (0, 1): irdl.OptOperandDef, (0, None): irdl.VarOperandDef}
_RESULTS = {(1, 1): irdl.ResultDef, (0, 1): irdl.OptResultDef, (0, None): irdl.VarResultDef}


def traits_of(cls: type[Op]) -> tuple[traits.OpTrait, ...]:
    wanted = {
        traits.Pure: cls.pure,
        traits.IsTerminator: cls.is_terminator,
        traits.NoTerminator: not cls.needs_terminator,
        traits.IsolatedFromAbove: cls.is_isolated,
    }
    return tuple(trait() for trait, applies in wanted.items() if applies)


@cache
def definition_of(cls: type[Op]) -> irdl.OpDef:
    anything: Any = irdl.AnyAttr()
    keys = [prop.key for prop in cls.prop_fields.values()] + [SEGMENT_SIZES] * cls.has_segments
    return irdl.OpDef(
        cls.name,
        operands=[(f.name, _OPERANDS[f.least, f.most](anything)) for f in cls.operand_fields],
        results=[(f.name, _RESULTS[f.least, f.most](anything)) for f in cls.result_fields],
        properties={key: irdl.OptPropertyDef(anything) for key in keys},
        options=[irdl.AttrSizedOperandSegments(as_property=True)] if cls.has_segments else [],
        traits=cls.traits,
    )


def verify(op: Op) -> None:
    from ptopy.ir.verifier import arch_of, check_alone

    try:
        check_alone(op, arch_of(op))
    except CompileError as error:
        raise VerifyException(error.diagnostics[0].message) from error
