"""The base of ptopy's op classes: a constructor by field name, a syntax, and two stages of checks."""

from __future__ import annotations

import inspect
from collections.abc import MutableSequence, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.irdl import IRDLOperation
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.utils.exceptions import VerifyException

from ptopy.diagnostics import CompileError
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.attributes import PlainChecks
from ptopy.dialects.utils.field_checks import check_fields
from ptopy.dialects.utils.fields import FIELDS, Fields
from ptopy.dialects.utils.format import Parsed, write
from ptopy.dialects.utils.locations import op_error
from ptopy.target import Arch

Operands = SSAValue | Operation | Sequence[SSAValue | Operation] | None


class DialectOp(IRDLOperation, metaclass=PlainChecks):
    """Names in capitals are constants of the class. A subclass that declares an operand declares all."""

    SYNTAX: ClassVar[str] = ""  # see `format.py`
    PRINTS_DEFAULTS: ClassVar[bool] = False  # `attr-dict` shows properties that have their default

    if TYPE_CHECKING:
        operands: MutableSequence[SSAValue[Any]]  # type: ignore[assignment]

    def __init_subclass__(cls) -> None:
        # IRDL wants each constant declared as one, even where it only overrides another.
        declared = inspect.get_annotations(cls)
        cls.__annotations__ = {name: "ClassVar" for name in vars(cls) if name.isupper()} | declared

    def __init__(self, *required: SSAValue | Operation, **given: Any) -> None:
        """By field name: values or ops for operands, types for results, and attributes or Python values for
        properties. The type of a result may be left out where it is implied. The operands that it always
        has may also come first, in order.
        """
        fields, properties = self.fields, {}
        names = [field.name for field in fields.operands if field.least]
        given = dict(zip(names, required, strict=False), **given)
        if len(required) > len(names) or any(given.get(name) is None for name in names):
            raise TypeError(f"{type(self).__name__} needs the operands {', '.join(names) or 'by name'}")
        groups = {field.name: _values(given.pop(field.name, None)) for field in fields.operands}
        types: dict[str, Sequence[Attribute]] = {}
        for field in fields.results:
            like = field.constraint.same_as
            implied = [each.type for each in groups.get(like, ())] or types.get(like) or field.constraint.only
            types[field.name] = _listed(given.pop(field.name, implied if field.least else None))
        regions: list[Region] = [given.pop(name) for name in fields.regions]
        for name, value in given.items():
            if name not in fields.properties:
                raise TypeError(f"{type(self).__name__} has no field '{name}'")
            key, kind, *_ = fields.properties[name]
            if value is not None:
                properties[key] = value if isinstance(value, Attribute) else kind.wrap(value)
        operands = fields.flatten(list(groups.values()), properties)
        results = [type_ for group in types.values() for type_ in group]
        Operation.__init__(
            self, operands=operands, result_types=results, properties=properties, regions=regions
        )

    def __post_init__(self) -> None:
        """`ImplicitBuilder` hooks xDSL's. IRDL's is skipped, as defaults are not stored."""
        Operation.__post_init__(self)  # type: ignore[no-untyped-call]

    @property
    def fields(self) -> Fields:
        return FIELDS[type(self)]

    @property
    def operand_values(self) -> Sequence[SSAValue[Any]]:
        """To read only. It is quicker than `operands`, which makes a view that can be assigned to."""
        return tuple(self.operands)

    def set_operands(self, **changes: Operands) -> None:
        """Change, add or drop operands by field name."""
        groups = {field.name: field.values(self) for field in self.fields.operands}
        assert changes.keys() <= groups.keys(), f"{self.name} lacks one of the operands {list(changes)}"
        changed = groups | {name: _values(given) for name, given in changes.items()}
        self.operands = self.fields.flatten(list(changed.values()), self.properties)

    # Syntax

    @classmethod
    def syntax(cls) -> str:
        return cls.SYNTAX or "attr-dict"

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        parsed = Parsed(cls, parser)
        cls.parse_syntax(parsed)
        return parsed.build()  # type: ignore[return-value]

    @classmethod
    def parse_syntax(cls, parsed: Parsed) -> None:
        """Override this and `print` for a syntax that one format string cannot express."""
        parsed.read(cls.syntax())

    def print(self, printer: Printer) -> None:
        write(printer, self, self.syntax())

    def default_properties(self) -> dict[str, Attribute]:
        """What the generic form spells out where the op stores nothing."""
        return {p.key: p.default for p in self.fields.properties.values() if p.default is not None}

    def result_names(self) -> Sequence[str]:
        """The names that MLIR prints for the results, if not numbers."""
        return ()

    # Checks

    def verify_op(self, arch: Arch) -> None:
        """Raise `self.error` if the op is wrong. The verdict is cached, so use only types and properties."""

    def verify_context(self, arch: Arch) -> None:
        """The checks that look at other ops: constants, parents, users, regions."""

    def verify_(self) -> None:
        try:
            check_fields(self)
            self.verify_op(arch := arch_of(self))
            if self.parent is not None:
                self.verify_context(arch)
        except CompileError as problem:
            raise VerifyException(str(problem)) from None

    def error(self, message: str, note: str = "") -> CompileError:
        """An error to raise. `note` says how to mend it."""
        return op_error(self, message, note)

    __hash__ = object.__hash__
    __eq__ = object.__eq__


def _listed(given: object) -> Sequence[Any]:
    return () if given is None else given if isinstance(given, Sequence) else (given,)


def _values(given: Operands) -> tuple[SSAValue, ...]:
    return tuple(map(SSAValue.get, _listed(given)))
