"""The ops and values behind the text, as far as it parses. They need not verify."""

import re
from collections.abc import Sequence
from contextlib import suppress

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Attribute, AttributeInvT, Operation, Region, SSAValue
from xdsl.parser import Parser, UnresolvedOperand

from ptopy.diagnostics import CompileError, Location, Source
from ptopy.dialects.pto.functions import callee_of, definition_of, owner
from ptopy.dialects.pto.reservations import ImportReservedBufferOp, ReserveBufferOp
from ptopy.dialects.utils.arch import ARCH_ATTRIBUTE, arch_of
from ptopy.dialects.utils.locations import place_of
from ptopy.dialects.verifier import check_alone
from ptopy.syntax.lexer import SUFFIX
from ptopy.syntax.parser import ModuleParser, first_named_arch
from ptopy.target import A3, ARCHS, Arch

_RESULTS = re.compile(rf"%{SUFFIX}(?:\s*:\s*(\d+))?")


class Reading(ModuleParser):
    """Parses the source, and notes what stands at each offset."""

    def __init__(self, source: Source, arch: str | None) -> None:
        super().__init__(source, ARCHS.get(arch or first_named_arch(source.text) or "", A3), cached=False)
        self.ops: dict[int, Operation] = {}  # by where the op's name starts
        self.value_types: dict[int, Sequence[Attribute]] = {}  # `%x:2` has two
        self.value_names: dict[SSAValue, str] = {}
        self._extents: list[tuple[range, Operation]] = []  # inner ops first
        self._overrides_arch = arch is not None
        with suppress(CompileError):  # the diagnostics say why
            self.read()

    def parse_operation(self) -> Operation:
        start = self.pos
        op = super().parse_operation()
        name = offset_of(op)
        self.ops[name] = op
        self._extents.append((range(name, self.pos), op))
        results = [result.type for result in op.results]
        for bound in _RESULTS.finditer(self.text, start, name):
            size = int(bound[1] or 1)
            self.value_types[bound.start()], results = results[:size], results[size:]
        return op

    def resolve_operand(self, operand: UnresolvedOperand, type: AttributeInvT) -> SSAValue[AttributeInvT]:
        value: SSAValue[AttributeInvT] = super().resolve_operand(operand, type)
        self.value_types[operand.span.start] = [value.type]
        self.value_names[value] = f"%{operand.operand_name}" + f"#{operand.index}" * bool(operand.index)
        return value

    def parse_optional_region(self, arguments: Sequence[object] | None = None) -> Region | None:
        for argument in arguments or ():
            if isinstance(argument, Parser.Argument):
                self.value_types[argument.name.start] = [argument.type]
        return super().parse_optional_region(arguments)

    def arch_for(self, op: Operation) -> Arch:
        """A text that parses only in part has no module yet."""
        top = op.get_toplevel_object()
        is_named = isinstance(top, ModuleOp) and ARCH_ATTRIBUTE in top.attributes
        return arch_of(op) if is_named and not self._overrides_arch else self.arch

    def is_well_formed(self, op: Operation) -> bool:
        """Only such an op can be asked what it does."""
        try:
            check_alone(op, self.arch_for(op))
        except CompileError:
            return False
        return True

    def function_named_at(self, offset: int) -> FuncOp | None:
        """The function that the compiler takes the callee or the peer at this offset for."""
        op = next((op for extent, op in self._extents if offset in extent), None)
        with suppress(CompileError):
            if isinstance(op, CallOp) and self._can_look_up(op):
                return definition_of(callee_of(op))
            if isinstance(op, ImportReservedBufferOp) and self._can_look_up(op):
                return owner(op.reservation())
        return None

    def _can_look_up(self, op: Operation) -> bool:
        """A look-up reads the names of functions and reservations, which the generic form may leave out."""
        read = (FuncOp, ModuleOp, ReserveBufferOp)
        others = (each for each in self.ops.values() if isinstance(each, read))
        return all(map(self.is_well_formed, (op, *others)))


def offset_of(op: Operation) -> int:
    place = place_of(op)
    assert isinstance(place, Location), "the parser gives each op its place"
    return place.offset
