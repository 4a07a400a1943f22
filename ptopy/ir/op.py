"""The base of every op: what a class declares, and what passes may ask of any op."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

from xdsl.dialects.builtin import CallSiteLoc, FileLineColLoc, FusedLoc, NameLoc
from xdsl.ir import Attribute, Block, OpTraits, Region, SSAValue
from xdsl.irdl import IRDLOperation

from ptopy.diagnostics import CompileError, Diagnostic, Location, Severity, Source
from ptopy.ir import format as assembly
from ptopy.ir.attrs import PlainChecks
from ptopy.ir.create import new_op
from ptopy.ir.fields import READ, SEGMENT_SIZES, WRITE, Field, segment_sizes
from ptopy.ir.props import PropField
from ptopy.target import Arch, Core, Pipe

if TYPE_CHECKING:
    from xdsl.irdl import OpDef
    from xdsl.parser import Parser
    from xdsl.printer import Printer


class Phase:
    """Work on one pipe, and the tiles, views and pointers whose memory it reads and writes.

    A `signal` only waits for that memory or hands it over, so it is in order with the work on its pipe.
    """

    __slots__ = ("pipe", "reads", "signal", "writes")

    def __init__(
        self,
        pipe: Pipe,
        reads: Sequence[SSAValue] = (),
        writes: Sequence[SSAValue] = (),
        signal: bool = False,
    ) -> None:
        self.signal = signal
        self.pipe = pipe
        self.reads = reads
        self.writes = writes


class Op(IRDLOperation, metaclass=PlainChecks):
    """An op says everything about itself: fields, syntax, checks, pipe, effects and C++.

    Operands and results are listed in generic-form order, and a subclass that declares one of them
    declares them all. Properties add to those inherited.
    """

    syntax: ClassVar[str] = "attr-dict"  # see `ptopy.ir.format`
    prints_defaults: ClassVar[bool] = False  # `attr-dict` shows properties that have their default
    region_count: ClassVar[int] = 0
    successor_count: ClassVar[int] = 0

    pure: ClassVar[bool] = False  # its results depend on its operands alone, so equal ops can merge
    removable: ClassVar[bool] = False  # it may go when its results are unused; implied by `pure`
    only_observes: ClassVar[bool] = False  # a probe, which must not sway any decision about other ops
    is_terminator: ClassVar[bool] = False
    needs_terminator: ClassVar[bool] = True  # of the blocks in its regions
    is_isolated: ClassVar[bool] = False  # its regions see no value from outside

    runs_on: ClassVar[Pipe | None] = None

    operand_fields: ClassVar[list[Field[Any]]] = []
    result_fields: ClassVar[list[Field[Any]]] = []
    prop_fields: ClassVar[dict[str, PropField[Any]]] = {}  # by Python name
    has_segments: ClassVar[bool] = False

    origin: tuple[Source, int] | None = None  # the input and the offset where it was read
    integer: int | None = None  # set by integer constants
    syntax_uses_context = False  # its text was completed from other ops, so the parser may not reuse it

    def __init_subclass__(cls) -> None:
        own = vars(cls)
        for group_name, is_result in (("operand_fields", False), ("result_fields", True)):
            named = {k: v for k, v in own.items() if isinstance(v, Field) and v.is_result == is_result}
            if not named:
                continue
            assert all(field.name in named for field in getattr(cls, group_name)), f"{cls} drops a field"
            group = list(named.values())
            for name, field in named.items():
                field.place(name, group)
            setattr(cls, group_name, group)
        inherited = {
            k: v for base in cls.__bases__[::-1] for k, v in getattr(base, "prop_fields", {}).items()
        }
        cls.prop_fields = inherited | {k: v for k, v in own.items() if isinstance(v, PropField)}
        cls.has_segments = any(field.segmented for field in cls.operand_fields)
        cls.removable = cls.removable or cls.pure
        cls.traits = OpTraits(lambda: _bridge().traits_of(cls))

    # Building

    @classmethod
    def make(cls, *, regions: Sequence[Region] = (), **fields: Any) -> Self:
        """Build from field names: values for operands, types for results, Python values for properties."""
        groups = [_listed(fields.pop(field.name, None)) for field in cls.operand_fields]
        types: list[Attribute] = []
        for field in cls.result_fields:
            implied = field.constraint.only if field.least else None
            types += _listed(fields.pop(field.name, implied))
        properties = {}
        for name, value in fields.items():
            if value is not None:
                prop = cls.prop_fields[name]
                properties[prop.key] = prop.kind.wrap(value)
        op = cls.from_groups(groups, types, properties, {})
        for region in regions:
            op.add_region(region)
        return op

    @classmethod
    def from_groups(
        cls,
        groups: Sequence[Sequence[SSAValue]],
        result_types: Sequence[Attribute],
        properties: dict[str, Attribute],
        attributes: dict[str, Attribute],
    ) -> Self:
        """Build from the values of each operand field."""
        if cls.has_segments:
            properties[SEGMENT_SIZES] = segment_sizes(tuple(map(len, groups)))
        return new_op(
            cls, [value for group in groups for value in group], result_types, properties, attributes
        )

    @classmethod
    def create(
        cls,
        *,
        operands: Sequence[SSAValue] = (),
        result_types: Sequence[Attribute] = (),
        properties: Mapping[str, Attribute] = {},
        attributes: Mapping[str, Attribute] = {},
        location: Any = None,
        successors: Sequence[Block] = (),
        regions: Sequence[Region] = (),
    ) -> Self:
        op = new_op(cls, operands, result_types, dict(properties), dict(attributes))
        if location is not None:
            op.location = location
        if successors:
            op.successors = successors
        for region in regions:
            op.add_region(region)
        return op

    def set_operands(self, **fields: SSAValue | Sequence[SSAValue] | None) -> None:
        """Change, add or drop operands by field name."""
        groups = [
            _listed(fields.pop(f.name)) if f.name in fields else f.values(self) for f in self.operand_fields
        ]
        assert not fields, f"{self.name} has no operand {next(iter(fields))}"
        self.operands = [value for group in groups for value in group]
        if self.has_segments:
            self.properties[SEGMENT_SIZES] = segment_sizes(tuple(map(len, groups)))

    def clone_without_regions(self, *mappers: Any, **options: Any) -> Self:
        copy = super().clone_without_regions(*mappers, **options)
        for old, new in zip(self.results, copy.results, strict=True):
            new._name = old._name
        return copy.located_at(self)

    @property
    def inputs(self) -> tuple[SSAValue[Any], ...]:
        """All operands. `operands` is xDSL's slower view of them, which can be assigned to."""
        return self._operands

    @property
    def enclosing(self) -> Op | None:
        block = self.parent
        return None if block is None or block.parent is None else block.parent.parent  # type: ignore[return-value]

    # Syntax

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        parsed = assembly.Parsed(cls, parser)
        cls.parse_syntax(parsed)
        return parsed.build()  # type: ignore[return-value]

    @classmethod
    def parse_syntax(cls, parsed: assembly.Parsed) -> None:
        """Override this and `print` for a syntax that one format string cannot express."""
        parsed.read(cls.syntax)

    def print(self, printer: Printer) -> None:
        assembly.write(printer, self, self.syntax)

    def default_properties(self) -> dict[str, Attribute]:
        """What the generic form spells out where the op stores nothing."""
        return {p.key: p.kind.wrap(p.default) for p in self.prop_fields.values() if p.default is not None}

    def result_names(self) -> Sequence[str]:
        """The names that MLIR prints for the results, if not numbers."""
        return ()

    # Checks

    def check(self, arch: Arch) -> None:
        """Raise `self.error` if the op is wrong. It is cached, so use only types and properties."""

    def check_context(self, arch: Arch) -> None:
        """Checks that look at other ops: constants, parents, users, regions."""

    def located_at(self, other: Op) -> Self:
        self.origin, self.location = other.origin, other.location
        return self

    @property
    def where(self) -> Location | str | None:
        """The op's place in the input, or else the place that its `loc(...)` names."""
        return file_position(self.location) if self.origin is None else Location(*self.origin)

    def diagnostic(self, severity: Severity, message: str) -> Diagnostic:
        made = Diagnostic(severity, f"'{self.name}' op {message}", self.where)
        if self.origin is not None and (named := file_position(self.location)) not in (None, str(self.where)):
            made.message += f" (from {named})"
        return made

    def error(self, message: str, note: str = "") -> CompileError:
        """An error to raise. `note` says how to mend it."""
        made = CompileError(self.diagnostic("error", message))
        return made.note(note) if note else made

    # What it does on the hardware

    def pipe(self, arch: Arch) -> Pipe | None:
        """The pipe that really executes the op; None if it touches no memory."""
        return self.runs_on

    def phases(self, arch: Arch) -> Sequence[Phase]:
        """Its memory effects. A library macro has several phases, which it orders among themselves."""
        pipe = self.pipe(arch)
        if pipe is None:
            return ()
        reads: list[SSAValue] = []
        writes: list[SSAValue] = []
        for field in self.operand_fields:
            if field.effect & READ:
                reads += field.values(self)
            if field.effect & WRITE:
                writes += field.values(self)
        return (Phase(pipe, reads, writes),)

    def reserved_events(self, arch: Arch) -> Sequence[tuple[Pipe, Pipe, int]]:
        """The flags that its library code uses, which must not be in flight across the op."""
        return ()

    def core(self, arch: Arch) -> Core | None:
        """The only kind of core that can run it, if there is one."""
        pipe = self.pipe(arch)
        return pipe.core if pipe else None

    def aliased(self) -> SSAValue | None:
        """The operand whose memory the result refers to, if the op only makes a view."""
        return None

    # What xDSL's own tools ask for

    @classmethod
    def get_irdl_definition(cls) -> OpDef:
        return _bridge().definition_of(cls)  # type: ignore[no-any-return]

    def verify_(self) -> None:
        _bridge().verify(self)

    def __post_init__(self) -> None:
        """Defaults are not stored."""

    __hash__ = object.__hash__
    __eq__ = object.__eq__


def _bridge() -> Any:
    from ptopy.ir import irdl_bridge  # compiling never needs it

    return irdl_bridge


def _listed(given: Any) -> Sequence[Any]:
    return () if given is None else given if isinstance(given, list | tuple) else (given,)


def file_position(location: Attribute) -> str | None:
    """The first `file:line:column` inside a `loc(...)`."""
    if isinstance(location, FileLineColLoc):
        return f"{location.filename.data}:{location.line.data}:{location.column.data}"
    if isinstance(location, NameLoc):
        return file_position(location.location)
    if isinstance(location, CallSiteLoc):
        return file_position(location.callee)
    if isinstance(location, FusedLoc):
        return next(filter(None, map(file_position, location.locations.data)), None)  # type: ignore[attr-defined]
    return None
