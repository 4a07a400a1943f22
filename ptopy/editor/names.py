"""Where each name is defined, from the tokens alone, so that it holds while the text does not parse."""

import re
from bisect import bisect_right
from collections import ChainMap, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from ptopy.dialects.pto.marks import LOGICAL_NAME
from ptopy.syntax.lexer import SUFFIX

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
# Unlike the lexer, it takes any character.
_TOKEN = re.compile(rf"//.*|@?{_STRING}|%{SUFFIX}(?:#\d+)?|[!#^]{SUFFIX}|@?[\w$.]+|\S")
_FUNCTION = ("func.func", '"func.func"')
_VISIBILITIES = ("private", "public", "nested")


class Token(NamedTuple):
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def name(self) -> str:
        """The same for `%x#1` as for `%x`, and for `@"f"` as for `@f`."""
        return self.text.partition("#")[0] if self.text[0] == "%" else self.text.replace('"', "")


Scope = ChainMap[str, Token]


@dataclass
class _Braces:
    """A region or a dictionary that is being read."""

    scope: Scope
    parentheses: int = 0
    declares: Scope | None = None  # where the arguments in the open parentheses belong


class Names:
    def __init__(self, text: str) -> None:
        self.tokens = [Token(m.start(), m[0]) for m in _TOKEN.finditer(text) if not m[0].startswith("//")]
        self._scopes: dict[Token, Scope] = {}  # of each name in the text
        self._defined: dict[str, list[Token]] = defaultdict(list)
        self._functions: list[int] = [0]  # where each starts
        self._open = [_Braces(ChainMap())]
        self._arguments: Scope = ChainMap()  # of the region that is about to open
        self._symbol: Token | None = None  # of the last function
        for index in range(len(self.tokens)):
            self._read(index)

    def token_at(self, offset: int) -> Token | None:
        """A cursor just behind a word counts as on it."""
        index = bisect_right(self.tokens, offset, key=lambda token: token.start)
        near = reversed(self.tokens[max(index - 2, 0) : index])
        return next((each for each in near if offset <= each.end and len(each.text) > 1), None)

    def symbol_after(self, offset: int) -> Token | None:
        """The name of the function that starts here."""
        found = [each for name, all_ in self._defined.items() if name[0] == "@" for each in all_]
        return min((each for each in found if each.start >= offset), default=None)

    def definitions(self, token: Token) -> list[Token]:
        """The one in scope. Failing that, each function of that name, or the function's last such value."""
        if token not in self._scopes:
            return []
        everywhere = self._defined.get(token.name, [])
        if token in everywhere:
            return [token]
        if found := self._scopes[token].get(token.name):
            return [found]
        if token.text[0] == "@":
            return list(dict.fromkeys(everywhere))
        function = self._functions[bisect_right(self._functions, token.start) - 1]
        return [each for each in everywhere if function <= each.start <= token.start][-1:]

    def _text(self, index: int) -> str:
        return self.tokens[index].text if 0 <= index < len(self.tokens) else ""

    def _read(self, index: int) -> None:
        token, braces = self.tokens[index], self._open[-1]
        if token.text == "{":
            self._open.append(_Braces(braces.scope if self._opens_dictionary(index) else self._new_scope()))
        elif token.text == "}":
            self._open = self._open[:-1] or self._open
        elif token.text == "(":
            braces.parentheses += 1
        elif token.text == ")":
            braces.parentheses = max(braces.parentheses - 1, 0)
            braces.declares = braces.declares if braces.parentheses else None
        elif token.text in _FUNCTION:
            self._functions.append(token.start)
            self._arguments, braces.parentheses = ChainMap(), 0
        elif token.text[0] == '"' and self._text(index - 1) == "=":
            self._read_attribute(self._text(index - 2).strip('"'), token)
        elif token.text[0] in "%^@!#":
            self._scopes[token] = braces.scope
            if (scope := self._scope_defined_in(index)) is not None:
                self._define(token.name, token, scope)

    def _opens_dictionary(self, index: int) -> bool:
        first, second = self._text(index + 1), self._text(index + 2)
        return not first.startswith("%") and second in ("=", ",", "}")

    def _new_scope(self) -> Scope:
        arguments, self._arguments = self._arguments, ChainMap()
        return self._open[-1].scope.new_child(dict(arguments))

    def _define(self, name: str, token: Token, scope: Scope) -> None:
        scope.maps[0].setdefault(name, token)
        self._defined[name].append(token)

    def _read_attribute(self, key: str, value: Token) -> None:
        if key == "sym_name":
            self._symbol = value
            self._define(f"@{value.name}", value, self._open[-1].scope)
        elif key == LOGICAL_NAME and self._symbol:
            self._defined[f"@{value.name}"].append(self._symbol)

    def _scope_defined_in(self, index: int) -> Scope | None:
        """None if the name is only used here."""
        braces, sigil, before = self._open[-1], self._text(index)[0], self._text(index - 1)
        if sigil == "%":
            if braces.declares is not None:
                return braces.declares
            if not self._is_assigned(index):
                return None
            return self._arguments if braces.parentheses or before == "scf.for" else braces.scope
        if sigil == "^":
            if self._text(self._behind_parentheses(index + 1)) != ":":
                return None
            braces.declares = braces.scope if self._text(index + 1) == "(" else None
            return braces.scope
        if sigil == "@":
            if (self._text(index - 2) if before in _VISIBILITIES else before) != "func.func":
                return None
            self._symbol = self.tokens[index]
            braces.declares = self._arguments if self._text(index + 1) == "(" else None
            return braces.scope
        is_alias = self._text(index + 1) == "=" and "." not in self._text(index)
        return self._open[0].scope if is_alias else None

    def _is_assigned(self, index: int) -> bool:
        """Whether it is one of the names in `%a, %b:2 =`. In parentheses, a comma starts the next pair."""
        while self._text(index).startswith("%"):
            index += 3 if self._text(index + 1) == ":" and self._text(index + 2).isdigit() else 1
            if self._text(index) != "," or self._open[-1].parentheses:
                return self._text(index) == "="
            index += 1
        return False

    def _behind_parentheses(self, index: int) -> int:
        depth = 0
        while index < len(self.tokens) and (depth or self._text(index) == "("):
            depth += {"(": 1, ")": -1}.get(self._text(index), 0)
            index += 1
        return index
