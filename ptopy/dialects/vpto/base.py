"""What the micro-op families share."""

from __future__ import annotations

from functools import cache
from typing import Any, ClassVar

from xdsl.irdl import traits_def

from ptopy.dialects.pto.base import PtoOp, Rule
from ptopy.dialects.pto.rules import a5_only, dtypes, types_of
from ptopy.dialects.pto.sections import running_core
from ptopy.dialects.pto.types import PtrType
from ptopy.dialects.utils.attributes import dtype_of, scalar_type, text_of
from ptopy.dialects.utils.constraints import Constraint
from ptopy.dialects.utils.fields import FIELDS
from ptopy.dialects.utils.properties import Token
from ptopy.dialects.utils.traits import Mergeable
from ptopy.dialects.utils.traversal import parent_of
from ptopy.dialects.vpto.types import AlignType, MaskType, VRegType
from ptopy.target import DTYPES, Arch, Core, Space

VREG = Constraint.of(VRegType, "a vreg")
MASK = Constraint.of(MaskType, "a mask")
ALIGN = Constraint.exactly(AlignType())
I16 = Constraint.exactly(scalar_type("i16"))
HALF = Token(("LOWER", "HIGHER"))

FLOATS = "f16 f32"
WIDE_INTEGERS = "i16 ui16 i32 ui32"
INTEGERS = f"i8 ui8 {WIDE_INTEGERS}"


def pointer_into(space: Space) -> Constraint[PtrType]:
    return Constraint(
        f"a pointer into {space}", lambda type_: isinstance(type_, PtrType) and type_.space is space
    )


UB = pointer_into(Space.VEC)


class MicroOp(PtoOp):
    """One instruction of the VPTO backend. `OWNER` is the only kind of core that has it."""

    IS_MICRO = True
    OWNER: ClassVar[Core | None] = None
    STARTS_THREADS: ClassVar[bool] = False  # it launches SIMT threads, or says how many

    @classmethod
    @cache
    def listed_syntax(cls, tokens: str = "") -> str:
        """`operands, "tokens" {attributes} : types -> types`. `tokens` names properties."""
        inputs, outputs = (
            [field.name for field in group] for group in (FIELDS[cls].operands, FIELDS[cls].results)
        )
        listed = ", ".join(f"${name}" for name in (*inputs, *tokens.split()))
        results = f" -> type({', '.join(outputs)})" if outputs else ""
        return f" {listed} attr-dict : type({', '.join(inputs)}){results}"

    def core(self, arch: Arch) -> Core | None:
        return self.OWNER


class VectorOp(MicroOp):
    """A micro-op that belongs in a vector scope.

    `TYPES` are the element types that its first register may have; empty allows all.
    """

    OWNER = Core.VECTOR
    TYPES: ClassVar[str] = ""

    def verify_op(self, arch: Arch) -> None:
        a5_only(self, arch)
        if self.TYPES:
            dtypes(self._first_register(), self.TYPES)(self, arch)
        super().verify_op(arch)

    def verify_context(self, arch: Arch) -> None:
        if running_core(self) is Core.CUBE:
            raise self.error("runs on the vector core, but stands in cube code")

    @property
    def ignores_inactive_lanes(self) -> bool:
        """Whether the lanes of its operands that `mask` leaves out have no effect."""
        return False

    def _first_register(self) -> str:
        fields = (*self.fields.operands, *self.fields.results)
        return next(field.name for field in fields if field.constraint.accepts is VREG.accepts)


class RegisterOp(VectorOp):
    """A function of registers and scalars.

    `TOKENS` names the properties that follow the operands. `IS_LANEWISE` says that each lane of a
    result depends on the same lane of each operand alone.
    """

    traits = traits_def(Mergeable())
    TOKENS: ClassVar[str] = ""
    IS_LANEWISE: ClassVar[bool] = False

    @property
    def ignores_inactive_lanes(self) -> bool:
        return self.IS_LANEWISE

    def merges_within(self) -> PtoOp:
        """A register does not outlive its scope, and outside one the modes of rounding may change."""
        scope = parent_of(self, VectorOp)
        return self if scope is None else scope

    @classmethod
    def syntax(cls) -> str:
        return cls.SYNTAX or cls.listed_syntax(cls.TOKENS)


def mask_fits(register: str) -> Rule:
    """`mask` has a bit for each lane of this register."""

    def rule(op: Any, arch: Arch) -> None:
        type_ = getattr(op, register).type
        if op.mask.type is not type_.mask:
            raise op.error(f"expects {type_.mask} for the lanes of {type_}, got {op.mask.type}")

    return rule


def integers_fit(integers: str, register: str) -> Rule:
    """One register holds an integer for each lane of another."""

    def rule(op: PtoOp, arch: Arch) -> None:
        ((_, given), (_, type_)) = types_of(op, f"{integers} {register}")
        if DTYPES[given.dtype].is_float or given.width != type_.width:
            raise op.error(f"expects {integers} to hold integers as wide as those of {register}, got {given}")

    return rule


def scalar_fits(scalar: str, register: str) -> Rule:
    """A scalar has the element type, though an integer may differ in sign."""

    def rule(op: PtoOp, arch: Arch) -> None:
        ((_, given), (_, type_)) = types_of(op, f"{scalar} {register}")
        found, wanted = dtype_of(given), DTYPES[type_.dtype]
        is_alike = found and not (found.is_float or wanted.is_float) and found.bits == wanted.bits
        if found is not wanted and not is_alike:
            raise op.error(f"expects {scalar} to be {wanted.name}, like the lanes, got {text_of(given)}")

    return rule
