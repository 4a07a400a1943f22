"""MLIR's tokens, read by one regular expression."""

import re
from typing import Any

from xdsl.utils.exceptions import ParseError
from xdsl.utils.lexer import Input, Span
from xdsl.utils.mlir_lexer import KIND_BY_PUNCTUATION_SPELLING, MLIRLexer
from xdsl.utils.mlir_lexer import MLIRTokenKind as Kind

GAP = r"\s*+(?://[^\n]*+\s*+)*+"
SUFFIX = r"(?:\d+|[A-Za-z_$.\-][A-Za-z0-9_$.\-]*)"  # ranges match faster than \w
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
METADATA = re.compile(rf'\{{-#((?:{_STRING}|[^"])*?)#-\}}')  # resources, such as a reproducer's pipeline
_TOKENS = (
    (None, r"->|[:,=<>()\[\]{}?*+|/-]"),
    (Kind.BARE_IDENT, r"[A-Za-z_][A-Za-z0-9_$.]*"),
    (Kind.PERCENT_IDENT, f"%{SUFFIX}"),
    (Kind.FLOAT_LIT, r"\d+\.\d*(?:[eE][+-]?\d+)?"),
    (Kind.INTEGER_LIT, r"0x[0-9a-fA-F]+|\d+"),
    (Kind.EXCLAMATION_IDENT, f"!{SUFFIX}"),
    (Kind.HASH_IDENT, f"#{SUFFIX}"),
    (Kind.STRING_LIT, _STRING),
    (Kind.AT_IDENT, rf"@(?:[A-Za-z_][\w$.]*|{_STRING})"),
    (Kind.CARET_IDENT, rf"\^{SUFFIX}"),
    (Kind.EOF, r"\Z"),
    (None, r"."),
)
_next_token = re.compile(f"{GAP}(?:{'|'.join(f'({pattern})' for _, pattern in _TOKENS)})", re.ASCII).match
_KINDS: list[Any] = [None, *(kind for kind, _ in _TOKENS)]


class Token(Span[str]):
    """Stands in for xDSL's token. It keeps its text and is its own span, as a frozen one is slow to make."""

    __slots__ = ("end", "input", "kind", "start", "text")
    __setattr__ = object.__setattr__
    __delattr__ = object.__delattr__

    def __init__(self: Any, kind: Kind, text: str, end: int, input: Input[str]) -> None:
        self.kind = kind
        self.text = text
        self.start = end - len(text)
        self.end = end
        self.input = input

    @property
    def span(self) -> Span[str]:
        return self


class Lexer(MLIRLexer):
    def lex(self) -> Any:
        match: Any = _next_token(self.input.content, self.pos)
        group = match.lastindex
        text = match[group]
        self.pos = end = match.end()
        kind = _KINDS[group] or KIND_BY_PUNCTUATION_SPELLING.get(text)
        if kind is None:
            problem = (
                "the string does not end on this line" if text == '"' else f"unexpected character {text!r}"
            )
            raise ParseError(Span(end - 1, end, self.input), problem)
        return Token(kind, text, end, self.input)
