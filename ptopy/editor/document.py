"""One text of a file, and the answers to an editor's questions about it."""

from collections.abc import Iterator
from functools import cached_property

from ptopy.diagnostics import Location, Source
from ptopy.dialects.utils.attributes import text_of
from ptopy.driver.plugins import Plugins, policies_for
from ptopy.editor.descriptions import code_block, describe_op
from ptopy.editor.names import Names, Token
from ptopy.editor.problems import Problem, Span, find_problems
from ptopy.editor.reading import Reading, offset_of
from ptopy.passes.options import Options
from ptopy.syntax.sources import split_source


class Document:
    """Lines and columns count from 1, in characters. The parts between `// -----` lines stand apart."""

    def __init__(
        self, text: str, *, name: str = "<string>", arch: str | None = None, plugins: Plugins = ()
    ) -> None:
        source = Source(f" {text[1:]}" if text.startswith("\ufeff") else text, name)  # the columns stay
        self._options = Options(arch=arch, policies=policies_for(plugins))
        self._parts = [_Part(part, arch) for part in split_source(source)]

    def diagnostics(self) -> list[Problem]:
        """What `ptopy compile` would say of it, short of auto-sync and of printing the C++."""
        *_, problems = self._diagnose()
        return problems

    def hover(self, line: int, column: int) -> str | None:
        """Markdown on the op or the name at this place."""
        found = self._token_at(line, column)
        return found and found[0].describe(found[1])

    def definitions(self, line: int, column: int) -> list[Span]:
        """Where the name at this place is defined. A peer that is ambiguous has several."""
        found = self._token_at(line, column)
        return [found[0].span_of(each) for each in found[0].definitions(found[1])] if found else []

    def _diagnose(self) -> Iterator[list[Problem]]:
        """`diagnostics` in short steps, for the server."""
        problems: list[Problem] = []
        yield problems
        for part in self._parts:
            earlier = problems
            for own in find_problems(part.source, self._options):
                yield (problems := earlier + own)

    def _token_at(self, line: int, column: int) -> "tuple[_Part, Token] | None":
        for part in self._parts:
            lines, index = part.source.text.split("\n"), line - part.source.first_line
            if 0 <= index < len(lines) and 1 <= column <= len(lines[index]) + 1:
                offset = sum(map(len, lines[:index])) + index + column - 1
                if token := part.names.token_at(offset):
                    return part, token
        return None


class _Part:
    """One module. Nothing is read until it is asked about."""

    def __init__(self, source: Source, arch: str | None) -> None:
        self.source, self._arch = source, arch

    @cached_property
    def names(self) -> Names:
        return Names(self.source.text)

    @cached_property
    def reading(self) -> Reading:
        return Reading(self.source, self._arch)

    def span_of(self, token: Token) -> Span:
        line, column = self.source.position(token.start)
        return Span(line, column, column + len(token.text))

    def definitions(self, token: Token) -> list[Token]:
        function = self.reading.function_named_at(token.start) if token.text[0] == "@" else None
        symbol = function and self.names.symbol_after(offset_of(function))
        return [symbol] if symbol else self.names.definitions(token)

    def describe(self, token: Token) -> str | None:
        """A name whose type is not known is shown by the line that defines it."""
        if token.text[0] not in "%^@!#":
            op = self.reading.ops.get(token.start)
            cls = type(op) if op else self.reading.ctx.get_optional_op(token.name)
            return describe_op(cls, op, self.reading) if cls else None
        definitions = self.definitions(token)
        if token.text[0] == "%" and (types := self._types_of(token, definitions)):
            return code_block(f"{token.text} : {types}")
        lines = [Location(self.source, each.start).line_text.strip() for each in definitions]
        return code_block("\n".join(lines)) if lines else None

    def _types_of(self, token: Token, definitions: list[Token]) -> str:
        """From this mention of the value, or else from any other that the parser reached."""
        others = (
            each
            for each in self.names.tokens
            if each.text == token.text and definitions and self.names.definitions(each) == definitions
        )
        known = self.reading.value_types
        types = known.get(token.start) or next(filter(None, (known.get(e.start) for e in others)), ())
        return ", ".join(map(text_of, types))
