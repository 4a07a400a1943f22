"""Loops, branches and sections that the device runs. Python's own `for` and `if` run while tracing."""

import math
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from xdsl.dialects.scf import ForOp, IfOp, YieldOp
from xdsl.ir import Block, Region

from ptopy.diagnostics import either
from ptopy.dialects.pto.sections import SECTIONS
from ptopy.dialects.utils.attributes import INDEX_TYPE
from ptopy.dialects.utils.editing import append, erase
from ptopy.dialects.utils.traversal import ops_in
from ptopy.lang import scalars
from ptopy.lang.places import described, here, mistake, user_frames
from ptopy.lang.python_state import PythonState, check_no_jump, check_plain_for
from ptopy.lang.scalars import Integer, Scalar, bounds_of, step_of
from ptopy.lang.tracer import Scope, add, constant, emit, scope, tracer
from ptopy.target import Core

_LAST_BRANCH = "last branch"
_SECTION = "section"


class range:
    """A loop on the device, as in `for i in pto.range(0, n, 64)`. The step is a positive Python integer."""

    def __init__(self, start: object, stop: object = None, step: int = 1) -> None:
        start, stop = (0, start) if stop is None else (start, stop)
        self._start, self._stop = (scalars.integer(each, "an integer bound") for each in (start, stop))
        self._step = scalars.static_size(step, "the step")

    def __iter__(self) -> Iterator[Any]:
        check_plain_for(next(user_frames()))
        return self._run()

    def _run(self) -> Iterator[Scalar]:
        state = PythonState("loop", here())
        with counted_loop(self._start, self._stop, self._step) as index:
            yield index
        state.check()


@contextmanager
def counted_loop(start: Integer, stop: Integer, step: int = 1) -> Iterator[Scalar]:
    block = Block(arg_types=[INDEX_TYPE])
    if bounds_of(stop - start)[1] > 0:
        bounds = [scalars.as_type(bound, "index") for bound in (start, stop)]
        add(ForOp(bounds[0], bounds[1], constant(step), (), block))
    inside = start_region("loop", block)
    (low, latest_start), high = bounds_of(start), bounds_of(stop)[1] - 1
    if isinstance(length := stop - start, int):
        high = latest_start + (length - 1) // step * step
    elif low == latest_start and not math.isinf(high):
        high -= (high - low) % step
    inside.may_be_skipped = bounds_of(length)[0] <= 0
    index = scalars.wrap(block.args[0], (low, max(low, high)), math.gcd(step_of(start), step))
    if isinstance(start, int) and isinstance(stop, int):
        scalars.mark_sweep(index, inside)
    scalars.learn_order(index + 1, stop)
    yield index
    end_region(inside)


def start_region(kind: str, block: Block | None) -> Scope:
    """With no block the ops stand in line. A block that belongs to no op is for code that cannot run."""
    inside = tracer().open(kind, block)
    inside.never_runs |= block is not None and block.parent is None
    return inside


def end_region(inside: Scope) -> None:
    tracer().close(inside)
    if inside.block is tracer().scope.block:
        return
    inside.place.mark(append(inside.block, YieldOp()))
    if inside.block.parent is None:
        for op in reversed(ops_in(inside.block)):
            erase(op)


@contextmanager
def _side(block: Block | None, test: Any, holds: bool) -> Iterator[None]:
    inside = start_region("branch", block)
    inside.may_be_skipped = True
    scalars.assume(test, holds)
    yield
    end_region(inside)


class Branch:
    """An `scf.if`, unless bounds settle the condition. A side that cannot run is traced, and dropped."""

    def __init__(self, test: Any) -> None:
        self.test = test
        self.known = scalars.truth_of(test)
        self.op: IfOp | None = add(IfOp(test.ir(), (), Region(Block()))) if self.known is None else None

    def then(self) -> AbstractContextManager[None]:
        block = self.op.true_region.block if self.op else None if self.known else Block()
        return _side(block, self.test, True)

    def otherwise(self) -> AbstractContextManager[None]:
        block = Block() if self.op or self.known else None
        if self.op and block:
            self.op.regions[1].add_block(block)
        return _side(block, self.test, False)


@contextmanager
def unless_empty(shape: Sequence[object]) -> Iterator[None]:
    """The library takes no empty copy or tile, and a tail may be empty."""
    test: Any = True
    for extent in shape:
        if bounds_of(extent)[0] <= 0:
            has_some = scalars.compare("gt", extent, 0)
            test = has_some if test is True else test & has_some
    if test is True:
        yield
        return
    with Branch(test).then():
        yield


class _UserScope:
    """A `with` block of the user's. One that is called and never entered would silently do nothing."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.place = here()
        tracer().part(Unentered).append(self)

    def __enter__(self) -> Any:
        if self not in tracer().part(Unentered):
            raise mistake(f"each {self.name}(...) serves one with statement")
        tracer().part(Unentered).remove(self)
        self._context = self.context()
        return self._context.__enter__()

    def __exit__(self, *problem: object) -> None:
        self._context.__exit__(*problem)

    def __bool__(self) -> bool:
        raise self.misuse()

    def misuse(self) -> Exception:
        return mistake(f"{self.name} needs a with statement", f"write `with {self.name}(...):`", self.place)

    def context(self) -> Any:
        raise NotImplementedError


class Unentered(list[_UserScope]):
    def check(self) -> None:
        if self:
            raise self[0].misuse()


def with_statement(name: str, body: Iterator[object]) -> AbstractContextManager[Any]:
    """A context manager from a generator that yields once, which must be used in a `with`."""
    made = _UserScope(name)
    made.context = contextmanager(lambda: body)  # type: ignore[method-assign]
    return made


def _checked(side: AbstractContextManager[None]) -> Iterator[None]:
    check_no_jump()
    state = PythonState("branch", here())
    with side:
        yield
    state.check()


def when(condition: object) -> AbstractContextManager[None]:
    """`with pto.when(i < n):` runs its body on the device only if the condition holds."""
    test = scalars.condition(condition)

    def body() -> Iterator[None]:
        branch, around = Branch(test), tracer().scope
        yield from _checked(branch.then())
        around.known[_LAST_BRANCH] = branch, around.block.last_op

    return with_statement("pto.when", body())


def otherwise() -> AbstractContextManager[None]:
    """`with pto.otherwise():` is the other side of the `pto.when` just before it."""

    def body() -> Iterator[None]:
        around = tracer().scope
        branch, last = around.known.pop(_LAST_BRANCH, (None, None))
        if branch is None or last is not around.block.last_op:
            raise mistake("pto.otherwise must directly follow the body of a pto.when")
        yield from _checked(branch.otherwise())

    return with_statement("pto.otherwise", body())


def core_named(name: object) -> Core:
    if not isinstance(name, str) or name not in tuple(Core):
        raise mistake(
            f"expected the core {either([repr(str(core)) for core in Core])}, got {described(name)}"
        )
    return Core(name)


def on_core(core: Core) -> AbstractContextManager[Scope]:
    return scope(f"{core} section", add(SECTIONS[core].around()).body.block)


def section(core: str) -> AbstractContextManager[None]:
    """`with pto.section("cube"):` runs its body on that kind of core alone. Tile ops need none."""
    kind = core_named(core)

    def body() -> Iterator[None]:
        if (outer := tracer().scope.find(_SECTION)) is not None:
            raise mistake("sections do not nest").note("the other starts here", outer.place.where)
        with on_core(kind) as inside:
            inside.known[_SECTION], inside.known[Core] = inside, kind
            yield

    return with_statement("pto.section", body())


def trace(
    name: str,
    payload: object = None,
    *,
    group: str = "default",
    lane: str = "main",
    follows: str | Sequence[str] = (),
    drain: bool = False,
) -> AbstractContextManager[None]:
    """`with pto.trace("softmax", step):` names a range of the timeline, on each core that works in it."""
    earlier = list(follows) if isinstance(follows, list | tuple) else [follows]
    for text in (text for text in (name, group, lane, *earlier) if not isinstance(text, str)):
        raise mistake(f"expected a name for the range, got {described(text)}")
    row: dict[str, Any] = {"label": name, "group": group, "lane": lane, "drain": bool(drain)}

    def body() -> Iterator[None]:
        number = None if payload is None else scalars.as_type(scalars.integer(payload), "i32")
        emit("pto.trace_marker", kind="begin", payload=number, follows=earlier, **row)
        yield
        emit("pto.trace_marker", kind="end", **row)

    return with_statement("pto.trace", body())
