"""The statement cache. Kernels repeat the same few lines with other value names, so each is parsed once.

A line with its names removed is the key to a template of the op. Templates are shared between files only
after the op that they came from has been verified, so their copies need no check of their own.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from xdsl.dialects.arith import ConstantOp
from xdsl.ir import Operation, SSAValue

from ptopy.diagnostics import Location
from ptopy.dialects.extensions import is_own
from ptopy.dialects.utils.attributes import int_attr, scalar_type
from ptopy.dialects.utils.format import FROM_CONTEXT
from ptopy.dialects.utils.locations import place_of
from ptopy.dialects.utils.traits import is_terminator
from ptopy.syntax.internals import new_op, operands_of
from ptopy.syntax.lexer import GAP, SUFFIX
from ptopy.target import Arch

_MOST_TEMPLATES = 50_000

# A line counts only if what follows cannot continue it.
match_line = re.compile(rf"([^\n]*)\n{GAP}(?=[%}}^\"]|[a-z]\w*\.|return\b|call\b)", re.ASCII).match
split_names = re.compile(f"%({SUFFIX})", re.ASCII).split
SIMPLE_LOCATION = r"loc\((?:\"([^\"\\]*)\":(\d{1,9}):(\d{1,9})|(#[\w$.\-]+))\)\s*"
_INTEGER = re.compile(
    r" = arith\.constant (?:(-?\d{1,18}) : (index|i64)|(-?\d{1,9}) : i32)", re.ASCII
).fullmatch

Key = tuple[str, ...]


class Template:
    """`operands` pairs the position of each operand's name in the line with its type."""

    __slots__ = (
        "attributes",
        "cls",
        "is_terminator",
        "name_column",
        "names",
        "operands",
        "properties",
        "result_types",
    )

    def __init__(self, op: Operation, positions: Sequence[int], name_column: int) -> None:
        self.cls = type(op)
        self.is_terminator = is_terminator(op)
        self.name_column = name_column  # where the op's name starts, less the lengths of the results' names
        self.operands = [(at, value.type) for at, value in zip(positions, operands_of(op), strict=True)]
        self.names = slice(1, 2 * len(op.results), 2)  # those of its results, in the split line
        self.result_types = [result.type for result in op.results]
        self.properties = dict(op.properties)
        self.attributes = dict(op.attributes)


def template_of(
    op: Operation, parts: list[str], start: int, resolved: list[tuple[int, SSAValue]]
) -> Template | None:
    """`parts` is the line split at its names, and `resolved` gives where each operand was read."""
    if op.regions or op.successors or hasattr(op, FROM_CONTEXT) or (op.results and parts[0]):
        return None
    if not is_own(type(op)):  # a plugin that is loaded again has new classes
        return None
    positions, offset = {}, start
    for index, part in enumerate(parts):
        if index % 2:
            positions[offset] = index
            if parts[index + 1].lstrip().startswith(":" if index < 2 * len(op.results) else "#"):
                return None  # %x:2 or %x#1
        offset += len(part) + index % 2
    every_name_is_a_value = len(positions) == len(op.results) + len(resolved)
    if not every_name_is_a_value or [value for _, value in resolved] != list(operands_of(op)):
        return None
    place = place_of(op)
    assert isinstance(place, Location)
    name_column = place.offset - start - sum(map(len, parts[1 : 2 * len(op.results) : 2]))
    return Template(op, [positions[place] for place, _ in resolved], name_column)


def integer_template(key: Key) -> Template | None:
    """Constants are the lines that differ most between kernels. These always fit, so they need no check."""
    match = _INTEGER(key[1]) if len(key) == 2 and not key[0] else None
    if match is None:
        return None
    number, dtype = (match[1], match[2]) if match[1] else (match[3], "i32")
    model = new_op(ConstantOp, (), [scalar_type(dtype)], {"value": int_attr(int(number), dtype)}, {})
    return Template(model, (), len("% = "))


_shared: dict[Arch, dict[Key, Template]] = defaultdict(dict)


def shared_templates(arch: Arch) -> dict[Key, Template]:
    if len(_shared[arch]) > _MOST_TEMPLATES:
        _shared[arch].clear()
    return _shared[arch]
