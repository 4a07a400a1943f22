"""Writes the statements of one function. The forms in `ops` call it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from xdsl.dialects.arith import SelectOp
from xdsl.dialects.builtin import MemRefType, NameLoc, StringAttr, VectorType
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.irdl import IRDLOperation

from ptopy.backend.cpp.expr import ATOM, POSTFIX, Expr, call, cast, comment, index_literal
from ptopy.backend.cpp.names import Names, Symbols
from ptopy.backend.cpp.table import Table
from ptopy.backend.cpp.types import View, padded, passed_view_spelling, pointer_spelling, tile_alias
from ptopy.dialects.pto.base import pointer_type
from ptopy.dialects.pto.flags import EXPLANATION
from ptopy.dialects.pto.pointers import ScalarAccess
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.types import VIEW_RANK, PtrType, ViewType
from ptopy.dialects.utils.attributes import dtype_of, text_of
from ptopy.dialects.utils.by_class import ByClass
from ptopy.dialects.utils.constraints import MERGE_COUNTS
from ptopy.dialects.utils.dominance import dominator_tree
from ptopy.dialects.utils.fields import FIELDS
from ptopy.dialects.utils.locations import op_error
from ptopy.dialects.utils.traits import REMOVABLE, TERMINATOR
from ptopy.dialects.utils.traversal import defining_op
from ptopy.syntax.internals import block_ops, nested_ops, operands_of
from ptopy.target import Arch

_LONGEST_INLINED = 56
_DEEP_BLOCK = 12  # levels of blocks from which readers gain nothing, and C++ compilers near their limits


def _no_form(cpp: Writer, op: Operation) -> None:
    is_for_vpto = op.dialect_name() in ("math", "llvm")
    note = "only the vpto backend has it" if is_for_vpto else "run the whole pipeline first: -p pto-lower"
    raise op_error(op, "has no C++ form", note)


FORMS: Table[Callable[[Writer, Any], None]] = Table(_no_form)
PRINTED_OPERANDS: Table[Callable[[Any], Sequence[SSAValue]]] = Table(operands_of)  # those that the C++ needs
TYPES: Table[Callable[[Writer, Any], str | None]] = Table(lambda cpp, type_: None)
_TAKES_OPERANDS = ByClass(lambda cls: not issubclass(cls, IRDLOperation) or bool(FIELDS[cls].operands))


class Writer:
    """`preamble` collects the aliases and helpers of the whole file, by name. `symbols` are its functions."""

    def __init__(self, function: Operation, arch: Arch, preamble: dict[str, str], symbols: Symbols) -> None:
        self.arch = arch
        self.preamble = preamble
        self.symbols = symbols
        self.names = Names(symbols.spellings)
        self.lines: list[str] = []
        self.views: dict[SSAValue, View] = {}
        self.types: dict[SSAValue, str] = {}  # where the IR type does not settle the C++ type
        self.labels: dict[Block, str] = {}
        self.before_return: list[str] = []
        self.ops = nested_ops(function, [])
        self._values: dict[SSAValue, Expr] = {}
        self._indent = "  "
        self._op = function
        self._needed = _needed_values(self.ops)

    # Statements

    def line(self, text: str) -> None:
        self.lines.append(self._indent + text)

    def statements(self, texts: Sequence[str]) -> None:
        self.lines += [self._indent + text for text in texts]

    def directive(self, text: str) -> None:
        self.lines.append(text)

    def explain(self, op: Operation) -> None:
        """End the last line with the op's explanation, if it has one."""
        if type(text := op.attributes.get(EXPLANATION)) is StringAttr:
            self.lines[-1] += f"  {comment(text.data)}"

    def listing(self, head: str) -> list[str]:
        """The function's first line, and all that has been written."""
        return [head, *self.lines]

    def call(
        self, function: str, *arguments: SSAValue | Expr | str | None, template: Sequence[object] = ()
    ) -> None:
        """A call as a statement. Arguments that are None are left out."""
        if template:
            function += f"<{', '.join(map(str, template))}>"
        self.lines.append(f"{self._indent}{function}({self.arguments(arguments)});")

    @contextmanager
    def braces(self, head: str) -> Iterator[None]:
        """`head {`, the indented body and `}`. A head of `else` continues the last brace."""
        if head == "else":
            self.lines.pop()
            head = "} else"
        self.line(f"{head} {{".lstrip())
        outer = self._indent
        self._indent += "  "
        yield
        self._indent = outer
        self.line("}")

    def block(self, block: Block) -> None:
        self.emit(block_ops(block))

    def region(self, region: Region, emit_block: Callable[[Block], None] | None = None) -> None:
        """Blocks nest as their dominators do, so that no `goto` crosses a declaration."""
        tree, sizes = dominator_tree(region), dict[Block, int]()
        for block in reversed(tree):
            sizes[block] = 1 + sum(sizes[child] for child in tree[block])

        def nest(block: Block | None, depth: int) -> None:
            while block is not None:
                for child in tree[block]:
                    self.labels[child] = self.names.fresh("block")
                    for argument in child.args:
                        self.declare_unset(argument)
                (emit_block or self.block)(block)
                # The last child needs no braces. If it is the largest, the depth grows only as a logarithm.
                last = max(tree[block], key=sizes.__getitem__, default=None) if depth >= _DEEP_BLOCK else None
                for child in tree[block]:
                    if child is not last:
                        with self.braces(f"{self.labels[child]}:"):
                            nest(child, depth + 1)
                if (block := last) is not None:
                    self.line(f"{self.labels[block]}:;")

        nest(region.first_block, 0)

    def emit(self, ops: Sequence[Operation]) -> None:
        needed = self._needed
        for op in ops:
            if not REMOVABLE[type(op)] or not needed.isdisjoint(op.results):
                self._op = op
                for result in op.results:
                    if type(result.type) in (VectorType, PtrType) and result.index == 0:
                        self._refuse_packed(op)
                FORMS[type(op)](self, op)

    def _refuse_packed(self, op: Operation) -> None:
        """The one vector that the library has, the counts of `tmrgsort`, can only be handed on."""
        self.type(type_ := op.results[0].type)
        computes = op.operands and op.dialect_name() in ("arith", "math") and not isinstance(op, SelectOp)
        if computes or isinstance(op, ScalarAccess):
            raise op_error(op, f"gives {text_of(type_)}, which has no C++ form")

    # Values

    def __getitem__(self, value: SSAValue) -> Expr:
        return self._values[value]

    def is_needed(self, value: SSAValue) -> bool:
        return value in self._needed

    def typed(self, value: SSAValue) -> Expr:
        """The value with exactly its C++ type, for a place where the type picks an overload."""
        expr = self._values[value]
        return cast("int64_t", expr) if expr.narrow else expr

    def atom(self, value: SSAValue) -> Expr:
        """The value as a name or a literal, for an expression that repeats it."""
        expr = self._values[value]
        # With other uses it is a constant, and they may lie outside the scope of a variable made here.
        if expr.precedence != ATOM and expr.integer is None and value.get_unique_use() is not None:
            self.declare(value, expr)
        return self._values[value]

    def arguments(self, arguments: Sequence[SSAValue | Expr | str | None]) -> str:
        values: dict[Any, Expr] = self._values
        return ", ".join([values[a].text if a in values else str(a) for a in arguments if a is not None])

    def member(self, value: SSAValue, member: str) -> Expr:
        """`value.member`, as in `tile.data()`."""
        return Expr(f"{self._values[value].within(POSTFIX)}.{member}", POSTFIX)

    def bind(self, value: SSAValue, expr: Expr) -> None:
        """Let `expr` stand wherever the value is used."""
        self._values[value] = expr

    def variable(self, value: SSAValue, fallback: str = "v") -> str:
        """Give the value a new variable's name. The caller declares it."""
        name = self.names.fresh(_given_name(value) or fallback)
        self._values[value] = Expr(name)
        return name

    def declare(self, value: SSAValue, expr: Expr) -> None:
        """Evaluate `expr` here, into a variable of its own."""
        self.line(f"{self.type_of(value)} {self.variable(value)} = {expr.text};")

    def declare_unset(self, value: SSAValue) -> None:
        """Declare a variable that `assign` fills later."""
        self.line(f"{self.type_of(value)} {self.variable(value)};")

    def define(self, value: SSAValue, expr: Expr) -> None:
        """Give the value an expression without effects: in place if it is short, unnamed and used once."""
        use = value.get_unique_use()
        if expr.precedence == ATOM or (
            use is not None
            and use.operation.parent is self._op.parent
            and len(expr.text) <= _LONGEST_INLINED
            and _given_name(value) is None
        ):
            self._values[value] = expr
        else:
            self.declare(value, expr)

    # Types

    def type_of(self, value: SSAValue) -> str:
        return self.types.get(value) or self.type(value.type)

    def type(self, type_: Attribute) -> str:
        if type(type_) is not TileBufType and (dtype := dtype_of(type_)) is not None:
            return dtype.cpp
        spelled = TYPES[type(type_)](self, type_)
        if spelled is None:
            raise op_error(self._op, f"uses the type {text_of(type_)}, which has no C++ form")
        return spelled

    def view(self, value: SSAValue[ViewType]) -> View:
        """What is known of a view. One that no op here has made is asked at run time."""
        if value in self.views:
            return self.views[value]
        stated = value.type.shape
        axes = range(VIEW_RANK - len(stated), VIEW_RANK)
        asked, strides = (
            [cast("int64_t", self.member(value, f"Get{what}({axis})")) for axis in axes]
            for what in ("Shape", "Stride")
        )
        shape = [ask if n is None else index_literal(n) for n, ask in zip(stated, asked, strict=True)]
        return View(self.member(value, "data()"), index_literal(0), shape, strides, value.type.layout or "nd")

    def passed(self, value: SSAValue, as_type: str) -> Expr:
        """The value as an argument, result or carried value whose C++ type is `as_type`."""
        view = self.views.get(value)
        if view is None or self.types.get(value) == as_type:
            return self._values[value]
        assert isinstance(value.type, ViewType)
        if view.layout != (value.type.layout or "nd"):
            raise op_error(
                (defining_op(value) or self._op),
                f"makes a {view.layout} view that is handed on, but its type does not say {view.layout}",
                "run pto-infer-layout first",
            )
        shape, strides = (f"{{{', '.join(map(str, part))}}}" for part in padded(view))
        return call(as_type, view.base + view.offset, shape, strides)

    def assign(self, targets: Sequence[SSAValue], sources: Sequence[SSAValue]) -> None:
        """Assign to carried variables all at once, so that a swap works."""
        pairs = [
            (target, self.passed(source, self.type_of(target)))
            for target, source in zip(targets, sources, strict=True)
            if self._values[target].text != (self._values[source].text if source in self._values else None)
        ]
        names = {self._values[target].text for target, _ in pairs}
        for index, (target, expr) in enumerate(pairs[1:], 1):
            if expr.integer is None and (expr.precedence != ATOM or expr.text in names):
                held = self.names.fresh(f"next_{self._values[target].text}")
                self.line(f"{self.type_of(target)} {held} = {expr.text};")
                pairs[index] = target, Expr(held)
        for target, expr in pairs:
            self.line(f"{self._values[target].text} = {expr.text};")


@TYPES.of(TileBufType)
def _tile_type(cpp: Writer, tile: TileBufType) -> str:
    alias, cpp.preamble[alias] = tile_alias(tile)
    return alias


TYPES.add(
    {
        PtrType: lambda cpp, pointer: None if pointer.is_packed else pointer_spelling(pointer),
        ViewType: lambda cpp, view: passed_view_spelling(view),
        MemRefType: lambda cpp, memref: pointer_spelling(ptr) if (ptr := pointer_type(memref)) else None,
        VectorType: lambda cpp, vector: (
            "pto::MrgSortExecutedNumList" if MERGE_COUNTS.accepts(vector) else None
        ),
    }
)


def _given_name(value: SSAValue) -> str | None:
    name = value.name_hint
    if not name and (op := defining_op(value)) and type(op.location) is NameLoc and len(op.results) == 1:
        return op.location.desc.data
    return name


def _needed_values(ops: list[Operation]) -> set[SSAValue]:
    """The values that reach a statement. Text order puts definitions first, unless there are branches."""
    branching = any(op.successors for op in TERMINATOR.select(ops))
    needed: set[SSAValue] = set()
    for op in reversed(_TAKES_OPERANDS.select(ops)):
        if branching or not REMOVABLE[type(op)] or not needed.isdisjoint(op.results):
            needed.update(PRINTED_OPERANDS[type(op)](op))
    return needed
