"""Records the ops of a kernel while its Python runs once.

To add an op to the front end, check its arguments and call `emit` with the op's field names:

    def absolute(x: Tile) -> Tile:
        out = new_tile(x.shape, x.type.dtype)
        emit("pto.tabs", src=x, dst=out)
        return out

Give it `@rowwise`, from `halves.py`, if each row of its result needs only that row of its operands.

An operand is a `Value`, an SSA value, or an int for an index. Wrap a result in a `Value` before the user
gets it, which keeps it from being used outside its loop, branch or section.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NoReturn

from xdsl.dialects.builtin import FunctionType
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Attribute, Block, Operation, SSAValue

from ptopy.dialects.context import op_class
from ptopy.dialects.scalars import make_constant
from ptopy.dialects.utils.attributes import scalar_type
from ptopy.dialects.utils.editing import append, detach, move_before
from ptopy.dialects.utils.fields import FIELDS
from ptopy.dialects.utils.op import DialectOp
from ptopy.dialects.utils.traversal import ops_in
from ptopy.dialects.verifier import check_alone
from ptopy.lang.places import Place, here, mistake, user_frames
from ptopy.syntax.internals import set_name
from ptopy.target import Arch

_ACTIVE: ContextVar[Tracer | None] = ContextVar("tracer", default=None)

# What the methods of tiles and tensors call. The modules that build on those classes fill it.
METHODS: dict[str, Callable[..., Any]] = {}


class Body:
    """A function that is being traced. What it uses of its caller's values become its parameters."""

    def __init__(self, symbol: str, place: Place, caller: Body | None, role: str, backend: str) -> None:
        self.function = FuncOp(symbol, ((), ()))
        place.mark(self.function)
        self.caller = caller
        self.role = role  # "entry", "module", or the role of a subkernel
        self.backend = backend
        self.captured: dict[SSAValue, SSAValue] = {}  # the parameter for each value of the caller
        self.constants: dict[tuple[str, str], Operation] = {}
        self.prologue = Block()  # set-up, which ends up in front of all but the constants
        self.done: set[object] = set()  # what the prologue has seen to

    def parameter(self, type_: Attribute, name: str | None) -> SSAValue:
        block = self.function.body.blocks[0]
        added = block.insert_arg(type_, len(block.args))
        set_name(added, name if name and name.isascii() else None)
        self.function.function_type = FunctionType.from_lists([each.type for each in block.args], [])
        return added

    def complete(self, place: Place) -> None:
        ending = ReturnOp()
        place.mark(ending)
        append(self.function.body.blocks[0], ending)
        first = ops_in(self.function.body.blocks[0])[0]
        for op in (*self.constants.values(), *ops_in(self.prologue)):
            move_before(first, op)

    def reach(self, value: SSAValue, owner: Body) -> SSAValue:
        if owner is self:
            return value
        assert self.caller is not None
        outer = self.caller.reach(value, owner)
        if outer not in self.captured:
            self.captured[outer] = self.parameter(outer.type, outer.name_hint)
        return self.captured[outer]


class Scope:
    """A stretch of the kernel whose values end with it. `kind` names it in messages."""

    def __init__(self, kind: str, block: Block, body: Body, parent: Scope | None, serial: int = 0) -> None:
        self.kind = kind
        self.serial = serial  # it counts the scopes that were opened
        self.block = block
        self.body = body
        self.parent = parent
        self.place = here()
        self.is_open = True
        self.never_runs: bool = parent is not None and parent.never_runs  # its ops are traced, and dropped
        self.may_be_skipped = False  # when the scope around it runs
        self.known: dict[object, Any] = {}  # what has been built or learnt here, for inner scopes too

    def find(self, key: object) -> Any:
        scope: Scope | None = self
        while scope is not None and key not in scope.known:
            scope = scope.parent
        return None if scope is None else scope.known[key]

    def loops_within(self, outer: Scope) -> list[Scope]:
        """The loops around this scope that are inside `outer`, from the innermost."""
        if self is outer or self.parent is None:
            return []
        return [self] * (self.kind == "loop") + self.parent.loops_within(outer)

    def always_runs_in(self, outer: Scope) -> bool:
        scope: Scope | None = self
        while scope is not None and scope is not outer and not scope.may_be_skipped:
            scope = scope.parent
        return scope is outer


class Tracer:
    """One trace of an entry and of all that it calls."""

    def __init__(self, arch: Arch, entry: Body, *, is_simulated: bool = False) -> None:
        self.arch = arch
        self.is_simulated = is_simulated  # the IR is for a run alone, and checks its subscripts
        self.opened = 0
        self.entry = entry
        self.scope = self.root = Scope("kernel", entry.function.body.blocks[0], entry, None)
        self.top = self.root  # or the loop over the points of the grid
        self.outside = set(user_frames())  # they called the kernel, and are no part of it
        self._parts: dict[type, Any] = {}

    @contextmanager
    def active(self) -> Iterator[None]:
        token = _ACTIVE.set(self)
        try:
            yield
        finally:
            self.root.is_open = False
            _ACTIVE.reset(token)

    def part(self, kind: type[object]) -> Any:
        """The state that one feature keeps for the whole trace."""
        if kind not in self._parts:
            self._parts[kind] = kind()
        return self._parts[kind]

    def open(self, kind: str, block: Block | None = None, body: Body | None = None) -> Scope:
        self.opened += 1
        self.scope = Scope(kind, block or self.scope.block, body or self.scope.body, self.scope, self.opened)
        return self.scope

    def close(self, scope: Scope) -> None:
        if self.scope is not scope:
            raise mistake(
                f"this device {self.scope.kind} is left early, by break, return or an exception",
                "its body is traced once and must run to its end; put what may be skipped under pto.when",
                self.scope.place,
            )
        scope.is_open = False
        self.scope = scope.parent or scope


def is_tracing() -> bool:
    return _ACTIVE.get() is not None


def tracer() -> Tracer:
    found = _ACTIVE.get()
    if found is None:
        raise mistake("this works only inside a kernel", "call it from a function that has @pto.jit")
    return found


@contextmanager
def scope(kind: str, block: Block | None = None, body: Body | None = None) -> Iterator[Scope]:
    opened = tracer().open(kind, block, body)
    yield opened
    tracer().close(opened)


@contextmanager
def prologue() -> Iterator[None]:
    """Ops made in here go to the start of the current function, so they see nothing that it has made."""
    trace = tracer()
    around = trace.scope
    trace.scope = Scope("prologue", around.body.prologue, around.body, None)
    yield
    trace.scope = around


def open_op_in(outer: Scope) -> Operation | None:
    """The loop, branch or section of an enclosing scope that is being traced, which is its last op."""
    inner: Scope | None = tracer().scope
    while inner is not None and inner is not outer:
        if (holder := inner.block.parent_op()) is not None and holder.parent is outer.block:
            return holder
        inner = inner.parent
    return None


@contextmanager
def back_in(outer: Scope) -> Iterator[None]:
    """Ops made in here go to an enclosing scope, in front of its open op."""
    trace, holder = tracer(), open_op_in(outer)
    around, trace.scope = trace.scope, outer
    yield
    trace.scope = around
    if holder is not None:
        append(outer.block, detach(holder))


def require_top_level(what: str) -> None:
    if tracer().scope is not tracer().top or tracer().entry.role != "entry":
        raise mistake(f"{what} belongs at the top level of an entry kernel", "make it there, and pass it on")


class DeviceValue:
    """Something that exists only when the kernel runs, and only in the scope that made it."""

    noun = "value"
    __array_ufunc__ = None  # a NumPy number on the left then defers to our operators

    def __init__(self) -> None:
        self.scope = tracer().scope
        self.place = here()

    def check_in_scope(self) -> None:
        if not self.scope.is_open:
            problem = mistake(f"this {self.noun} is used outside the {self.scope.kind} that made it")
            problem.note("it was made here", self.place.where)
            raise problem.note(
                f"to keep a result, make a tile or a pto.var before the {self.scope.kind} and write into it"
            )

    def ir(self) -> SSAValue:
        """Its SSA value in the function that is being traced."""
        raise NotImplementedError

    def __bool__(self) -> bool:
        raise mistake(
            f"Python cannot branch on a device {self.noun}, which is known only when the kernel runs",
            "for if, write `with pto.when(...):`; for and, or and not, write &, | and ~; "
            "for min, max and a conditional value, call pto.minimum, pto.maximum and pto.where",
        )

    def _has_no_number(self, *_: object, **__: object) -> NoReturn:
        raise mistake(
            f"Python needs the number in a device {self.noun}, which is known only when the kernel runs",
            "loop with pto.range, and index a pto.ring instead of a list",
        )

    __index__ = __int__ = __float__ = __iter__ = __array__ = _has_no_number


class Value(DeviceValue):
    """A device value that one SSA value stands for."""

    def __init__(self, ssa: SSAValue[Any], owner: Scope | None = None) -> None:
        super().__init__()
        self.ssa = ssa
        self.scope = owner or self.scope

    def __copy__(self, *_: object) -> NoReturn:
        raise mistake(
            f"Python cannot copy the bytes of a {self.noun}", "tile.astype(tile.dtype) makes a new tile"
        )

    __deepcopy__ = __copy__

    def ir(self) -> SSAValue:
        self.check_in_scope()
        if self.ssa.name_hint is None:
            set_name(self.ssa, _variable_holding(self.ssa))
        return tracer().scope.body.reach(self.ssa, self.scope.body)


def _variable_holding(ssa: SSAValue) -> str | None:
    """The user's name for a value, which the C++ then has too."""
    variables = next(user_frames()).f_locals
    names = [*variables.items(), *getattr(variables.get("self"), "__dict__", {}).items()]
    holders = (name for name, held in names if isinstance(held, Value) and held.ssa is ssa)
    return next((name for name in holders if name.isascii() and name.isidentifier()), None)


def constant(number: float, dtype: str = "index") -> SSAValue:
    """Constants stand at the top of their function."""
    body, key = tracer().scope.body, (repr(number), dtype)
    if key not in body.constants:
        here().mark(op := make_constant(number, scalar_type(dtype)))
        body.constants[key] = op
    return body.constants[key].results[0]


def _operand(given: object) -> Any:
    if isinstance(given, DeviceValue):
        return given.ir()
    if isinstance(given, list | tuple):
        return [_operand(each) for each in given]
    return constant(given) if isinstance(given, int) else given


def add(op: Operation, place: Place | None = None, *, checked: bool = True) -> Any:
    """Append a finished op. It is checked at once, so that Python's traceback leads to the mistake."""
    (place or here()).mark(op)
    if checked and not op.regions and not tracer().scope.never_runs:
        check_alone(op, tracer().arch)
    append(tracer().scope.block, op)
    return op


def class_named(name: str) -> type[DialectOp]:
    found = op_class(name)
    assert found is not None and issubclass(found, DialectOp), name
    return found


def emit(name: str, /, place: Place | None = None, **fields: object) -> Any:
    """Append the op `name`, from its operands, result types and properties."""
    cls = class_named(name)
    operands = {
        each.name: _operand(fields[each.name]) for each in FIELDS[cls].operands if each.name in fields
    }
    return add(cls(**fields | operands), place)


def emit_scalar(
    cls: type[Operation],
    operands: Sequence[SSAValue],
    dtype: str,
    place: Place | None = None,
    **properties: Attribute,
) -> SSAValue:
    """Append a standard op that has one result."""
    add(op := cls.create(operands=operands, result_types=[scalar_type(dtype)], properties=properties), place)
    return op.results[0]


def emit_in_order(name: str, operands: Sequence[Any], /, **fields: Any) -> Any:
    """As `emit`, with the operands that are not optional given in the op's order."""
    names = [field.name for field in FIELDS[class_named(name)].operands if field.least]
    return emit(name, **dict(zip(names, operands, strict=True)), **fields)
