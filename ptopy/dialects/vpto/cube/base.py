"""What the Cube core's micro-ops share."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import ClassVar

from xdsl.ir import SSAValue

from ptopy.dialects.pto.base import Rule
from ptopy.dialects.pto.rules import a5_only
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.utils.constraints import I64, Constraint
from ptopy.dialects.utils.fields import FIELDS, READ, WRITE, operand_def
from ptopy.dialects.utils.traversal import constant_of
from ptopy.dialects.vpto.base import MicroOp, pointer_into
from ptopy.target import Arch, Core, Space

GM, L1, L0A, L0B, L0C, BT, FB = map(
    pointer_into, (Space.GM, Space.MAT, Space.LEFT, Space.RIGHT, Space.ACC, Space.BIAS, Space.SCALING)
)


def ends(source: Constraint[PtrType], target: Constraint[PtrType]) -> tuple[SSAValue[PtrType], ...]:
    """The fields `src` and `dst`."""
    return operand_def(source, READ), operand_def(target, WRITE)


def numbers(count: int) -> tuple[SSAValue, ...]:
    return tuple(operand_def(I64) for _ in range(count))


class CubeOp(MicroOp):
    """By default its syntax lists the operands. `RANGES` are the constants that fit in some fields."""

    OWNER: ClassVar[Core | None] = Core.CUBE
    RULES: ClassVar[Sequence[Rule]] = [a5_only]
    RANGES: ClassVar[Mapping[str, range]] = {}

    @classmethod
    @cache
    def syntax(cls) -> str:
        names = ", ".join(field.name for field in FIELDS[cls].operands)
        return cls.SYNTAX or f" $({names}) attr-dict : type({names})"

    def verify_context(self, arch: Arch) -> None:
        for name, allowed in self.RANGES.items():
            self.check_range(name, getattr(self, name), allowed)

    def check_range(self, name: str, value: SSAValue | None, allowed: range) -> None:
        if (number := constant_of(value)) is not None and number not in allowed:
            raise self.error(f"expects {name} to be from {allowed[0]} to {allowed[-1]}, got {number}")
