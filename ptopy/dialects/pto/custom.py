"""The bases of ops that plugins define. Each states its effects, its C++ and its meaning in one class."""

from collections.abc import Sequence
from typing import Any, ClassVar

from xdsl.irdl import traits_def
from xdsl.traits import Pure

from ptopy.dialects.pto.base import PipeEffects, PtoOp, TileOp
from ptopy.dialects.pto.types import BufferType
from ptopy.dialects.utils.fields import FIELDS, READ, READ_WRITE, WRITE, Field
from ptopy.target import Arch


class CustomOp(PtoOp):
    """`cpp` and `numpy` take operands by field name. One that is left out is None, and a group is a list."""

    CPP_PRELUDE: ClassVar[str] = ""  # written once, above the functions of a file that uses the op

    def cpp(self, *_: Any, **operands: Any) -> str:
        """The statements of a tile op, or the expression of a scalar op, from its operands as C++."""
        raise self.error("has no C++ form", "give its class a cpp method, or lower it in a pass")

    def numpy(self, *_: Any, **inputs: Any) -> Any:
        """What it writes or returns, from what it reads. Several outputs are a tuple."""
        raise self.error("has no meaning in the simulator", "give its class a numpy method")


class CustomTileOp(CustomOp, TileOp):
    """An instruction on tiles or views: `name ins(...) outs(...)`."""

    IN_PLACE = False

    def effect_on(self, field: Field) -> int:
        """A buffer whose field states no effect is taken to be read and written."""
        is_buffer = any(isinstance(value.type, BufferType) for value in field.values(self))
        return (field.constraint.effect or READ_WRITE) * is_buffer

    def pipe_effects(self, arch: Arch) -> Sequence[PipeEffects]:
        pipe = self.pipe(arch)
        if pipe is None:
            raise self.error("expects RUNS_ON to be a pipe")
        reads, writes = (
            [v for field in self.fields.operands if self.effect_on(field) & kind for v in field.values(self)]
            for kind in (READ, WRITE)
        )
        return [PipeEffects(pipe, reads, writes)]

    def uses_scratch(self, arch: Arch) -> bool:
        return True


class CustomScalarOp(CustomOp):
    """A pure function of scalars with one result: `%r = name %a, %b : i32, i32 -> i32`."""

    traits = traits_def(Pure())

    @classmethod
    def syntax(cls) -> str:
        operands = ", ".join(field.name for field in FIELDS[cls].operands)
        results = ", ".join(field.name for field in FIELDS[cls].results)
        return f" $({operands})attr-dict : type({operands}) -> type({results})"

    def verify_op(self, arch: Arch) -> None:
        if len(self.results) != 1 or any(
            isinstance(v.type, BufferType) for v in (*self.operands, *self.results)
        ):
            raise self.error("is a scalar op, so it expects one result and no tile, view or pointer")
