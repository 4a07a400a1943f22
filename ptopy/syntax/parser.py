"""Ops, blocks and regions, and the way from a source to a verified module."""

import re
import sys
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from importlib import import_module
from inspect import getattr_static
from typing import Any

from xdsl.dialects.builtin import (
    CallSiteLoc,
    FileLineColLoc,
    FusedLoc,
    LocationAttr,
    ModuleOp,
    NameLoc,
    StringAttr,
    UnknownLoc,
    UnregisteredOp,
)
from xdsl.dialects.scf import YieldOp
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.parser import ForwardDeclaredValue, UnresolvedOperand
from xdsl.utils.exceptions import ParseError, VerifyException
from xdsl.utils.lexer import Span
from xdsl.utils.mlir_lexer import MLIRTokenKind as Kind

from ptopy.diagnostics import Location, Source, error
from ptopy.dialects.pto.functions import functions_fixed
from ptopy.dialects.registry import OP_MODULES
from ptopy.dialects.utils.arch import ARCH_ATTRIBUTE, arch_of
from ptopy.dialects.utils.attributes import same_type, text_of
from ptopy.dialects.utils.by_class import ByClass
from ptopy.dialects.utils.editing import replace_uses
from ptopy.dialects.utils.fields import FIELDS
from ptopy.dialects.utils.format import Parsed
from ptopy.dialects.utils.locations import file_location, has_location, located_at, with_origin
from ptopy.dialects.utils.op import DialectOp
from ptopy.dialects.utils.traits import is_isolated
from ptopy.dialects.utils.traversal import ops_in
from ptopy.dialects.verifier import Link, check_alone, verify
from ptopy.syntax import statements
from ptopy.syntax.attribute_parser import DEEPEST_NESTING, AttributeParser
from ptopy.syntax.internals import created, link, new_block, new_op, quicken, quicken_fields, region_of
from ptopy.syntax.lexer import METADATA
from ptopy.syntax.spellings import SPELLINGS, parse_spelled
from ptopy.syntax.standard import PROMISES, parser_of
from ptopy.syntax.statements import SIMPLE_LOCATION, Key, Template, match_line, split_names
from ptopy.syntax.usual_regions import USUAL_REGIONS
from ptopy.target import A3, ARCHS, Arch

_STARTS_OP = (Kind.PERCENT_IDENT, Kind.BARE_IDENT, Kind.STRING_LIT)
_LOCATIONS = (UnknownLoc, FileLineColLoc, NameLoc, CallSiteLoc, FusedLoc)
_FRAMES_FOR_A_LEVEL = 24
_NAMED_ARCH = re.compile(r'pto\.target_arch"?\s*=\s*"(\w+)"')


def _syntax_of(cls: type[Operation]) -> Callable[[Parsed], None] | None:
    """None for a class that has a `parse` of its own."""
    if issubclass(cls, DialectOp) or cls in FIELDS:
        quicken_fields(cls)
    if issubclass(cls, DialectOp) and getattr_static(cls, "parse") is getattr_static(DialectOp, "parse"):
        return cls.parse_syntax
    return parser_of(cls)


_SYNTAXES = ByClass(_syntax_of)


def parse_source(
    source: Source,
    arch: str | None = None,
    *,
    cached: bool = True,
    link: Link | None = None,
    waived: tuple[type, ...] = (),
    allow_unregistered: bool = False,
) -> ModuleOp:
    """Read and verify a module. `arch` overrides the target that the text names.

    `link` and `waived` are for `verify`.
    """
    sys.setrecursionlimit(max(sys.getrecursionlimit(), DEEPEST_NESTING * _FRAMES_FOR_A_LEVEL))
    named = arch or first_named_arch(source.text)
    parser = ModuleParser(source, ARCHS.get(named or "", A3), cached)
    parser.ctx.allow_unregistered = allow_unregistered
    module = parser.read()
    if named and (arch or ARCH_ATTRIBUTE not in module.attributes):
        module.attributes[ARCH_ATTRIBUTE] = StringAttr(named)
    if arch_of(module) is not parser.arch:  # in generic form, the top module's attributes come last
        return parse_source(
            source,
            arch_of(module).name,
            cached=cached,
            link=link,
            waived=waived,
            allow_unregistered=allow_unregistered,
        )
    # An upgrade leaves templates that were never verified, and a line may be right in one child alone.
    is_upgraded = "memref<" in source.text and upgrade_memrefs(module)
    shares = not is_upgraded and _has_one_arch(module, parser.arch)
    with functions_fixed():
        verify(
            module,
            {parser.arch: parser.copies} if shares else {},
            link,
            waived,
            shares and parser.is_in_order,
        )
    parser.shared.update(parser.templates if shares and not allow_unregistered else {})
    return module


def upgrade_memrefs(module: ModuleOp) -> bool:
    """It is loaded on demand, as the `memref` dialect is."""
    return bool(import_module("ptopy.syntax.memref_upgrade").upgrade_memrefs(module))


def _has_one_arch(module: ModuleOp, arch: Arch) -> bool:
    check_alone(module, arch)  # in generic form it may have no body
    return all(
        arch_of(op) is arch and (not isinstance(op, ModuleOp) or _has_one_arch(op, arch))
        for op in ops_in(module.body.block)
    )


def first_named_arch(text: str) -> str | None:
    for match in _NAMED_ARCH.finditer(text):
        if "//" not in text[text.rfind("\n", 0, match.start()) + 1 : match.start()]:
            return match[1].lower() if match[1].lower() in ARCHS else None
    return None


class ModuleParser(AttributeParser):
    def __init__(self, source: Source, arch: Arch, cached: bool) -> None:
        super().__init__(source, arch, cached)
        self.ssa_values = {}
        self.shared = statements.shared_templates(arch) if cached else {}
        self.templates: dict[Key, Template] = {}
        self.copies: set[int] = set()  # the ids of the ops that need no check of their own
        self.is_in_order = cached  # each use has followed its definition, with no branch or isolation between
        self._has_locations = " loc(" in source.text
        self._resolved: list[tuple[int, SSAValue]] = []
        self._undefined: dict[str, list[tuple[UnresolvedOperand, SSAValue]]] = {}
        self._labels: dict[str, Block] = {}
        self._unseen_labels: dict[str, int] = {}
        self._last_token_start = 0

    def read(self) -> ModuleOp:
        try:
            return self._parse_top_level()
        except ParseError as problem:
            at_end = problem.span.start >= len(self.text)
            message = problem.msg[:1].lower() + problem.msg[1:] + " but the input ends here" * at_end
            raise error(message, Location(self.source, min(problem.span.start, len(self.text)))) from None
        except (VerifyException, ValueError, OverflowError, NotImplementedError) as problem:
            # xDSL's attributes check themselves as they are made.
            raise error(f"invalid attribute or type: {problem}", Location(self.source, self.pos)) from None

    def _parse_top_level(self) -> ModuleOp:
        ops = []
        self._resume_from(0)
        while (kind := self._current_token.kind) is not Kind.EOF:
            if kind in _STARTS_OP:
                ops.append(self.parse_operation())
            elif metadata := METADATA.match(self.text, self.pos):
                self._resume_from(metadata.end())
            elif kind not in (Kind.EXCLAMATION_IDENT, Kind.HASH_IDENT):
                self.raise_error("expected an operation or an alias")
            elif not isinstance(self.parse_alias(), _LOCATIONS):
                self.shared = {}  # the same line means something else in another file
        self._check_all_defined()
        if not ops:
            raise error(
                "the input is empty"
                if self.text.isspace() or not self.text
                else "the input holds no operation",
                self.source.name,
            )
        if len(ops) == 1 and isinstance(ops[0], ModuleOp):
            return ops[0]
        return located_at(ModuleOp(ops), ops[0])

    # Values

    def resolve_operands(self, args: Sequence[Any], input_types: Sequence[Attribute], error_pos: int) -> Any:
        if len(args) != len(input_types):
            return super().resolve_operands(args, input_types, error_pos)  # which reports it
        return list(map(self.resolve_operand, args, input_types))

    def resolve_operand(self, operand: UnresolvedOperand, type: Any) -> Any:
        name = operand.operand_name
        values = self.ssa_values.get(name)
        if values is None:  # a later block may define it
            value: SSAValue = ForwardDeclaredValue(type)
            self.is_in_order = False
            self._undefined.setdefault(name, []).append((operand, value))
        else:
            value = self._pick(operand, values, type)
        self._resolved.append((operand.span.start, value))
        return value

    def _pick(self, operand: UnresolvedOperand, values: Sequence[SSAValue], type_: Attribute) -> SSAValue:
        name = operand.operand_name
        if operand.index >= len(values):
            self.raise_error(
                f"'%{name}' has {len(values)} results, so there is no #{operand.index}", operand.span
            )
        value = values[operand.index]
        if not same_type(value.type, type_):
            self.raise_error(
                f"'%{name}' is used as {text_of(type_)}, but its type is {text_of(value.type)}", operand.span
            )
        return value

    def _register_ssa_definition(self, name: str, values: Sequence[SSAValue], span: Span[str]) -> None:
        if name in self.ssa_values:
            self.raise_error(f"redefinition of SSA value '%{name}'", span)
        self.ssa_values[name] = tuple(values)
        for operand, placeholder in self._undefined.pop(name, ()):
            replace_uses(placeholder, self._pick(operand, values, placeholder.type))
        if not name[0].isdigit():
            for value in values:
                value._name = name

    def _check_all_defined(self) -> None:
        for name, ((operand, _), *_) in self._undefined.items():
            self.raise_error(f"use of undeclared SSA value name '%{name}'", operand.span)

    # Ops

    def parse_operation(self) -> Operation:
        bound = self._parse_op_result_list()
        start, token = self.pos, self._current_token
        if token.kind not in (Kind.BARE_IDENT, Kind.STRING_LIT):
            self.raise_error("expected the name of an operation")
        is_generic = token.kind is Kind.STRING_LIT
        name = self.parse_identifier_or_str_literal() if is_generic else self._consume_token().text
        op = self._parse_after_name(name, start, is_generic)
        quicken(op)
        for key in PROMISES.keys() & op.properties.keys() if op.properties else ():
            op.properties[key] = PROMISES[key]
        self._last_token_start = self.pos
        op.location = self._located(start, self.parse_optional_location())
        for region in op.regions:
            if (last := region.last_block and region.last_block.last_op) and not has_location(last):
                located_at(last, op)  # a terminator that the text leaves out
                if self.cached and type(last) is YieldOp:
                    self.copies.add(id(last))
        isolates = is_isolated(op)
        if isolates and self.ssa_values:
            self.is_in_order = False
        if bound:
            self._name_results(op, bound, start)
        if isolates and not isinstance(op, ModuleOp):
            self._check_all_defined()
        return op

    def _located(self, offset: int, written: LocationAttr | None) -> LocationAttr:
        """The `loc(...)` that the text gives an op, or else its place in the text."""
        if written is not None:
            return with_origin(written, self.source, offset)
        return file_location(self.source.name, *self.source.position(offset), self.source, offset)

    def _name_results(self, op: Operation, bound: list[tuple[Span[str], int]], start: int) -> None:
        sizes = [size for _, size in bound]
        if sum(sizes) != len(op.results) or 0 in sizes:
            self.raise_error(
                f"'{op.name}' op has {len(op.results)} results, but {sum(sizes)} are named", start
            )
        first, results = 0, tuple(op.results)
        for span, size in bound:
            self._register_ssa_definition(span.text[1:], results[first : first + size], span)
            first += size

    def _parse_after_name(self, name: str, start: int, generic: bool) -> Operation:
        if name in SPELLINGS and not generic:
            return parse_spelled(name, self)
        if name in USUAL_REGIONS and self.cached and not generic and (op := USUAL_REGIONS[name](self)):
            return op
        cls = self._op_class(name, start)
        read = _SYNTAXES[cls]
        if generic:
            return self._parse_generic_operation(cls)
        if read is not None:
            read(parsed := Parsed(cls, self))
            return parsed.build(created if self.cached else None)
        if issubclass(cls, DialectOp):
            return cls.parse(self)
        if issubclass(cls, UnregisteredOp):
            self.raise_error(f"the unregistered operation '{name}' must be in generic form", start)
        try:
            return cls.parse(self)
        except (AssertionError, AttributeError):  # xDSL's constructors take the types on trust
            self.raise_error(f"'{name}' op cannot take operands of these types", start)

    def _op_class(self, name: str, start: int) -> type[Operation]:
        found = self.ctx.get_optional_op(name)
        if found is None:
            hint = "".join(
                f"; did you mean '{near}'?" for near in get_close_matches(name, OP_MODULES, 1, 0.85)
            )
            self.raise_error(f"unregistered operation '{name}'{hint}", start)
        return found

    def _parse_block_body(self, block: Block) -> None:
        while self._current_token.kind in _STARTS_OP:
            if not self.cached:
                link(block, self.parse_operation())
                continue
            start = self.pos
            stop, line, parts = self._copy_statements(block, start)
            if stop != start:
                self._resume_from(stop)
            if self._current_token.kind in _STARTS_OP:
                link(block, self._parse_and_remember(line, parts))

    def _parse_and_remember(self, line: re.Match[str] | None, parts: list[str]) -> Operation:
        self._resolved = []
        op = self.parse_operation()
        if line is not None and parts and not op.regions and self.pos == line.end() and not self._undefined:
            length = sum(map(len, parts)) + len(parts) // 2
            # A location that is part of the key would be lost by the copies.
            if (self._last_token_start == self.pos) == (length == len(line[1])):
                template = statements.template_of(op, parts, line.start(), self._resolved)
                if template is not None:
                    self.templates[tuple(parts[::2])] = template
        return op

    def _copy_statements(self, block: Block, position: int) -> tuple[int, re.Match[str] | None, list[str]]:
        """Make ops from templates while there are any. Returns where it stopped, and that line."""
        text, values, copies = self.text, self.ssa_values, self.copies
        shared, own, source, has_locations = self.shared, self.templates, self.source, self._has_locations
        while line := match_line(text, position):
            statement, location = line[1], None
            if has_locations and " loc(" in statement:
                statement, location = self._split_location(statement)
            parts = split_names(statement)
            key = tuple(parts[::2])
            template = shared.get(key) or own.get(key)
            if template is None and (template := statements.integer_template(key)):
                own[key] = template
            if template is None or self._undefined:
                return position, line, parts
            if template.is_terminator and text[line.end()] != "}":  # its operands may follow
                return position, line, parts
            operands = []
            for index, type_ in template.operands:
                found = values.get(parts[index])
                if found is None or found[0]._type is not type_:
                    return position, line, parts
                operands.append(found[0])
            names = parts[template.names]
            for name in names:
                if name in values or names.count(name) > 1:
                    return position, line, parts
            op = new_op(
                template.cls,
                operands,
                template.result_types,
                {**template.properties},
                {**template.attributes},
            )
            offset = position + template.name_column
            for result in op.results:
                name = names[result.index]
                values[name] = (result,)
                offset += len(name)
                if not name[0].isdigit():
                    result._name = name
            if location is None:
                number, column = source.position(offset)
                op.location = file_location(source.name, number, column, source, offset)
            else:
                op.location = with_origin(location, source, offset)
            link(block, op)
            copies.add(id(op))
            position = line.end()
        return position, None, []

    def _split_location(self, statement: str) -> tuple[str, LocationAttr | None]:
        """Take a simple `loc(...)` off the end, so that lines that differ only in it share a template."""
        cut = statement.rindex(" loc(")
        match = re.fullmatch(SIMPLE_LOCATION, statement[cut + 1 :])
        if match is None or "//" in statement[:cut]:
            return statement, None
        if match[4] is None:
            location = file_location(match[1], int(match[2]), int(match[3]))
            return statement[:cut], location
        alias = self.attribute_aliases.get(match[4])
        return (statement[:cut], alias) if isinstance(alias, _LOCATIONS) else (statement, None)

    # Regions and blocks

    def parse_optional_region(self, arguments: Sequence[object] | None = None) -> Region | None:
        if self.parse_optional_characters("{") is None:
            return None
        return self.nested(lambda: self._parse_region_body(arguments))

    def _parse_region_body(self, arguments: Sequence[Any] | None) -> Region:
        outer = len(self.ssa_values), self._labels, self._unseen_labels
        self._labels, self._unseen_labels = {}, {}
        region = None
        if arguments or self._current_token.kind is not Kind.CARET_IDENT:
            block = new_block(argument.type for argument in arguments or ())
            for value, argument in zip(block.args, arguments or (), strict=True):
                self._register_ssa_definition(argument.name.text[1:], (value,), argument.name)
                value.location = argument.location or value.location
            self._parse_block_body(block)
            if arguments is not None or block.first_op is not None:
                region = region_of(block)
        region = region or Region()
        while self._current_token.kind is Kind.CARET_IDENT:
            region.add_block(self._parse_block())
        for label, position in self._unseen_labels.items():
            self.raise_error(f"reference to an undefined block {label}", position)
        if self.parse_optional_characters("}") is None:
            self.raise_error("expected an operation or '}'")
        while len(self.ssa_values) > outer[0]:
            self.ssa_values.popitem()
        _, self._labels, self._unseen_labels = outer
        return region

    def _parse_block(self) -> Block:
        start, label = self.pos, self._consume_token().text
        self.is_in_order = False
        if label in self._labels and self._unseen_labels.pop(label, None) is None:
            self.raise_error(f"redefinition of block {label}", start)
        block = self._labels.setdefault(label, new_block())
        self._parse_optional_block_arg_list(block)
        self.parse_characters(":")
        self._parse_block_body(block)
        return block

    def parse_optional_successor(self) -> Block | None:
        if self._current_token.kind is not Kind.CARET_IDENT:
            return None
        start, label = self.pos, self._consume_token().text
        if label not in self._labels:
            self._labels[label], self._unseen_labels[label] = new_block(), start
        return self._labels[label]
