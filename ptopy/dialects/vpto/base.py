"""What the micro-op families share."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute

from ptopy.diagnostics import either
from ptopy.dialects.pto.base import PtoOp, Rule
from ptopy.dialects.pto.rules import a5_only, dtypes, types_of
from ptopy.dialects.pto.sections import running_core
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.vpto.types import AlignType, MaskType, VRegType
from ptopy.ir import Constraint, Kind, Op, dtype_of, parent_of, text_of
from ptopy.target import DTYPES, Arch, Core, Space

if TYPE_CHECKING:
    from xdsl.parser import Parser

VREG = Constraint.of(VRegType, "a vreg")
MASK = Constraint.of(MaskType, "a mask")
ALIGN = Constraint.exactly(AlignType())

FLOATS = "f16 f32"
WIDE_INTEGERS = "i16 ui16 i32 ui32"
INTEGERS = f"i8 ui8 {WIDE_INTEGERS}"


def pointer_into(space: Space) -> Constraint[PtrType]:
    return Constraint(
        f"a pointer into {space}", lambda type_: isinstance(type_, PtrType) and type_.space is space
    )


UB = pointer_into(Space.VEC)


class Token(Kind[str]):
    """A string from a fixed list. With no list, the op's own check decides."""

    def __init__(self, choices: Iterable[str] = ()) -> None:
        self.choices = list(choices)
        super().__init__(either([f'"{each}"' for each in self.choices]) if self.choices else "a string")

    def accepts(self, attribute: Attribute) -> bool:
        return isinstance(attribute, StringAttr) and (not self.choices or attribute.data in self.choices)

    def wrap(self, value: str) -> Attribute:
        return StringAttr(value)

    def unwrap(self, attribute: Any) -> str:
        return attribute.data  # type: ignore[no-any-return]

    def parse(self, parser: Parser) -> Attribute:
        return StringAttr(parser.parse_str_literal())


class MicroOp(PtoOp):
    """One instruction of the VPTO backend. `owner` is the only kind of core that has it."""

    owner: ClassVar[Core | None] = None

    def core(self, arch: Arch) -> Core | None:
        return self.owner


class VectorOp(MicroOp):
    """A micro-op that belongs in a vector scope.

    `types` are the element types that its first register may have; empty allows all.
    """

    owner = Core.VECTOR
    types: ClassVar[str] = ""

    def check(self, arch: Arch) -> None:
        a5_only(self, arch)
        if self.types:
            dtypes(self._first_register(), self.types)(self, arch)
        super().check(arch)

    def check_context(self, arch: Arch) -> None:
        if running_core(self) is Core.CUBE:
            raise self.error("runs on the vector core, but stands in cube code")

    def _first_register(self) -> str:
        fields = (*self.operand_fields, *self.result_fields)
        return next(field.name for field in fields if field.constraint is VREG)


class RegisterOp(VectorOp):
    """A function of registers and scalars: `operands, "tokens" {attributes} : types -> types`.

    `tokens` names the properties that follow the operands. `is_lanewise` says that each lane of the
    result depends on the same lane of each operand alone.
    """

    pure = True
    tokens: ClassVar[str] = ""
    is_lanewise: ClassVar[bool] = False

    def merges_within(self) -> Op:
        """A register does not outlive its scope, and outside one the modes of rounding may change."""
        scope = parent_of(self, VectorOp)
        return self if scope is None else scope

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls.operand_fields and "syntax" not in vars(cls):
            inputs, outputs = ([f.name for f in group] for group in (cls.operand_fields, cls.result_fields))
            listed = ", ".join(f"${name}" for name in (*inputs, *cls.tokens.split()))
            cls.syntax = f" {listed} attr-dict : type({', '.join(inputs)}) -> type({', '.join(outputs)})"


def mask_fits(register: str) -> Rule:
    """`mask` has a bit for each lane of this register."""

    def rule(op: Any, arch: Arch) -> None:
        type_ = getattr(op, register).type
        if op.mask.type is not type_.mask:
            raise op.error(f"expects {type_.mask} for the lanes of {type_}, got {op.mask.type}")

    return rule


def scalar_fits(scalar: str, register: str) -> Rule:
    """A scalar has the element type, though an integer may differ in sign."""

    def rule(op: Op, arch: Arch) -> None:
        ((_, given), (_, type_)) = types_of(op, f"{scalar} {register}")
        found, wanted = dtype_of(given), DTYPES[type_.dtype]
        is_alike = found and not (found.is_float or wanted.is_float) and found.bits == wanted.bits
        if found is not wanted and not is_alike:
            raise op.error(f"expects {scalar} to be {wanted.name}, like the lanes, got {text_of(given)}")

    return rule
