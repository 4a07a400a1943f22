"""Types, attributes and locations: xDSL's parser, with a faster lexer and caches by text."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

from xdsl.dialects.builtin import ArrayAttr, FloatAttr, FusedLoc, IntegerAttr, NoneAttr, StringAttr
from xdsl.ir import Attribute, TypeAttribute
from xdsl.parser import AttrParser, Parser, ParserState
from xdsl.utils.lexer import Input
from xdsl.utils.mlir_lexer import MLIRTokenKind as Kind
from xdsl.utils.mlir_lexer import StringLiteral

from ptopy.diagnostics import Source
from ptopy.dialects.context import DialectContext
from ptopy.dialects.nans import float_attr, nan_of
from ptopy.dialects.utils.attributes import dtype_of, scalar_type
from ptopy.syntax.lexer import Lexer
from ptopy.syntax.usual_tiles import usual_tile
from ptopy.target import Arch

T = TypeVar("T")

_FLAT_TYPE = re.compile(
    r"![a-z]+\.[\w.]+<(?:[^<>\"/!#]++|[!#][a-z]+\.)*+>|(?:[su]?i\d+|b?f\d+|index)(?![\w$.])"
).match
_FLAT_DICTIONARY = re.compile(r"\{[^}]*\}\s*", re.ASCII).match
_LOCATION_ALIAS = r"(?m)^[ \t]*(#[\w$.\-]+)\s*=\s*(?=loc\()"

DEEPEST_NESTING = 256  # of regions, types, attributes and locations together
_WIDEST_INTEGER = 128

_types_by_text: dict[Arch, dict[str, TypeAttribute]] = defaultdict(dict)
_dictionaries_by_text: dict[Arch, dict[str, dict[str, Attribute]]] = defaultdict(dict)


class _AnyBytes(str):
    """MLIR's strings need not be UTF-8, but xDSL's printer encodes them with no way out."""

    def encode(self, encoding: str = "utf-8", errors: str = "surrogateescape") -> bytes:
        return super().encode(encoding, errors)


class AttributeParser(Parser):
    def __init__(self, source: Source, arch: Arch, cached: bool) -> None:
        lexer = Lexer(Input(source.text, source.name))
        lexer.pos = len(source.text)  # nothing is read, and so nothing fails, before `_resume_from(0)`
        AttrParser.__init__(self, ParserState(lexer), DialectContext(arch))
        self.source = source
        self.arch = arch
        self.text = source.text
        self.cached = cached
        self.types = _types_by_text[arch]
        self.dictionaries = _dictionaries_by_text[arch]
        self.depth = 0
        self._deepest = 0
        self._alias_depths: dict[str, int] = {}
        self._location_aliases: dict[str, int] | None = None

    if not TYPE_CHECKING:  # xDSL's own, without a call in Python
        pos = property(attrgetter("_parser_state.current_token.start"))
        _current_token = property(attrgetter("_parser_state.current_token"))
        lexer = property(attrgetter("_parser_state.lexer"))

    def _parse_optional_token(self, expected_kind: Kind) -> Any:
        state = self._parser_state
        token = state.current_token
        if token.kind is not expected_kind:
            return None
        state.current_token = state.lexer.lex()
        return token

    def parse_optional_characters(self, text: str) -> str | None:
        state = self._parser_state
        if state.current_token.text != text:
            return None
        state.current_token = state.lexer.lex()
        return text

    parse_optional_keyword = parse_optional_characters  # type: ignore[assignment]
    parse_optional_punctuation = parse_optional_characters  # type: ignore[assignment]

    def parse_characters(self, text: str, context_msg: str = "") -> str:
        if self.parse_optional_characters(text) is None:
            self.raise_error(f"expected '{text}'{context_msg}")
        return text

    parse_punctuation = parse_characters  # type: ignore[assignment]

    def nested(self, parse: Callable[[], T]) -> T:
        self.depth += 1
        if self.depth > self._deepest:
            self._reach(self.depth, self.pos)
        found = parse()
        self.depth -= 1
        return found

    def _reach(self, depth: int, position: int) -> None:
        if depth > DEEPEST_NESTING:
            self.raise_error(f"the input nests deeper than the limit of {DEEPEST_NESTING} levels", position)
        self._deepest = max(self._deepest, depth)

    def parse_optional_str_literal(self) -> str | None:
        token = self._parse_optional_token(Kind.STRING_LIT)
        return None if token is None else self._string_between(token.start, token.end)

    def parse_optional_symbol_name(self) -> StringAttr | None:
        if not self._current_token.text.startswith('@"'):
            return super().parse_optional_symbol_name()
        token = self._parse_optional_token(Kind.AT_IDENT)
        return StringAttr(self._string_between(token.start + 1, token.end))

    def _string_between(self, start: int, end: int) -> str:
        text = StringLiteral(start, end, self.lexer.input).bytes_contents.decode(errors="surrogateescape")
        return text if text.isprintable() else _AnyBytes(text)

    def parse_optional_attribute(self) -> Attribute | None:
        return self.nested(super().parse_optional_attribute)

    def parse_optional_attr_dict(self) -> dict[str, Attribute]:
        if self._parser_state.current_token.text != "{":
            return {}
        match = _FLAT_DICTIONARY(self.text, self.pos)
        if match is None or not self.cached or self.attribute_aliases:
            return super().parse_optional_attr_dict()
        found = self.dictionaries.get(match[0])
        if found is None:
            found = super().parse_optional_attr_dict()
            if self.pos == match.end() and not self.attribute_aliases:  # else the text does not say it all
                self.dictionaries[match[0]] = found
        else:
            self._resume_from(match.end())
        return dict(found)

    def _parse_optional_integer_or_float_type(self) -> TypeAttribute | None:
        width = self._current_token.text.lstrip("su").removeprefix("i")
        if (
            width.isdigit()
            and self._current_token.kind is Kind.BARE_IDENT
            and not 0 < int(width) <= _WIDEST_INTEGER
        ):
            self.raise_error(f"expected an integer type of 1 to {_WIDEST_INTEGER} bits")
        return super()._parse_optional_integer_or_float_type()

    def parse_optional_builtin_int_or_float_attr(self) -> IntegerAttr | FloatAttr | None:
        token, start = self._current_token, self.pos
        found = super().parse_optional_builtin_int_or_float_attr()
        if not isinstance(found, FloatAttr):
            return found
        if token.text[:2] in ("0x", "0X"):
            nan = nan_of(int(token.text, 16), str(found.type))
            return found if nan is None else float_attr(nan, found.type)
        if token.kind is Kind.INTEGER_LIT:
            self.raise_error(f"expected a float, such as {token.text}.0", start)
        return found

    def parse_ranked_shape(self) -> tuple[list[int], Attribute]:
        """xDSL's takes no space after the last `x`."""
        extents = []
        while self._current_token.kind in (Kind.INTEGER_LIT, Kind.QUESTION):
            extents.append(self.parse_shape_dimension())
            self.parse_shape_delimiter()
        return extents, self.parse_type()

    def parse_optional_argument(self, expect_type: Any = True) -> Any:
        token = self._current_token
        is_plain = token.kind is Kind.PERCENT_IDENT and self.text.startswith(": ", end := token.span.end)
        match = _FLAT_TYPE(self.text, end + 2) if is_plain and expect_type and self.cached else None
        if match is None or match[0] not in self.types:
            return super().parse_optional_argument(expect_type)
        self._resume_from(match.end())
        return self.Argument(token.span, self.types[match[0]])

    def parse_type(self) -> TypeAttribute:
        found = self.parse_optional_type()
        if found is None:
            self.raise_error("expected a type")
        return found

    def parse_optional_type(self) -> TypeAttribute | None:
        match = _FLAT_TYPE(self.text, self.pos)
        if match is None:
            return self._canonical(self.nested(super().parse_optional_type))
        found = self.types.get(match[0]) if self.cached else None
        if found is None and self.cached and (found := usual_tile(match[0], self.arch)):
            self.types[match[0]] = found
        if found is None:
            found = self._canonical(super().parse_optional_type())
            if found is not None and self.pos >= match.end():  # else the brackets were not the type's
                self.types[match[0]] = found
        else:
            self._resume_from(match.end())
        return found

    @staticmethod
    def _canonical(type_: TypeAttribute | None) -> TypeAttribute | None:
        dtype = None if type_ is None else dtype_of(type_)
        return type_ if dtype is None else scalar_type(dtype.name)

    def parse_alias(self) -> Attribute:
        """`!name = type` or `#name = attribute`."""
        start, name = self.pos, self._consume_token().text
        self.parse_characters("=", " after the name of an alias")
        value = self._parse_alias_value(name)
        if (
            self.attribute_aliases.setdefault(name, value) is not value
            and self.attribute_aliases[name] != value
        ):
            self.raise_error(f"redefinition of alias '{name}'", start)
        return value

    def _parse_alias_value(self, name: str) -> Attribute:
        outside, self._deepest = self._deepest, self.depth
        value = self.parse_type() if name[0] == "!" else self.parse_attribute()
        self._alias_depths[name], self._deepest = self._deepest - self.depth, outside
        return value

    def _parse_extended_type_or_attribute(self, attr_or_dialect_name: str, is_type: bool) -> Any:
        """An alias nests as deeply as the text that it stands for."""
        if depth := self._alias_depths.get(("!" if is_type else "#") + attr_or_dialect_name):
            self._reach(self.depth - 1 + depth, self.text.rfind(attr_or_dialect_name, 0, self.pos) - 1)
        return super()._parse_extended_type_or_attribute(attr_or_dialect_name, is_type)  # type: ignore[call-overload]

    def _parse_location(self) -> Any:
        return self.nested(self._parse_one_location)

    def _parse_one_location(self) -> Any:
        token = self._current_token
        if token.kind is Kind.HASH_IDENT and token.text not in self.attribute_aliases:
            self._read_later_alias(token.text)
        if not self.parse_optional_characters("fused"):
            return super()._parse_location()
        metadata: Attribute = NoneAttr()
        if self.parse_optional_characters("<"):
            metadata = self.parse_attribute()
            self.parse_characters(">")
        return FusedLoc(
            ArrayAttr(self.parse_comma_separated_list(self.Delimiter.SQUARE, self._parse_location)), metadata
        )

    def _read_later_alias(self, name: str) -> None:
        """MLIR prints the aliases of locations after the module that uses them."""
        if self._location_aliases is None:
            self._location_aliases = {
                match[1]: match.end() for match in re.finditer(_LOCATION_ALIAS, self.text)
            }
        if name in self._location_aliases:
            resume = self.pos
            self._resume_from(self._location_aliases.pop(name))
            self.attribute_aliases[name] = self._parse_alias_value(name)
            self._resume_from(resume)
