"""Turns a plugin's exception into a diagnostic on its line, with the pass, the op and the traceback."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from ptopy.diagnostics import CompileError, error
from ptopy.dialects.utils.locations import place_of


@contextmanager
def blaming(path: str, fallback_line: int | None = None, owner: object = None) -> Iterator[None]:
    """`owner` is the pass, the policy or the op whose method runs."""
    try:
        yield
    except CompileError as problem:
        for diagnostic in problem.diagnostics:
            diagnostic.location = diagnostic.location or _line(problem, path, fallback_line)
        raise
    except (Exception, SystemExit) as problem:
        made = error(
            f"the plugin raised {type(problem).__name__}: {problem}", _line(problem, path, fallback_line)
        )
        if isinstance(owner, ModulePass):
            made.note(f"in the pass {owner.name}")
        if (op := _op_at_hand(problem)) is not None:
            made.note(f"while it worked on this '{op.name}' op", place_of(op))
        frames = traceback.extract_tb(problem.__traceback__)
        first = next((index for index, frame in enumerate(frames) if frame.filename == path), None)
        if first is not None:
            made.note(
                "Traceback (most recent call "
                f"last):\n{''.join(traceback.format_list(frames[first:]))}".strip()
            )
        raise made from problem


def _line(problem: BaseException, path: str, fallback: int | None) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(problem.__traceback__) if frame.filename == path]
    line = lines[-1] if lines else getattr(problem, "lineno", fallback)
    return f"{path}:{line}" if line else path


def _op_at_hand(problem: BaseException) -> Operation | None:
    """The op in the variables of the innermost frame that holds one: `op`, or else the last one bound."""
    for frame, _ in reversed(list(traceback.walk_tb(problem.__traceback__))):
        if frame.f_globals.get("__name__", "").partition(".")[0] in ("ptopy", "xdsl"):
            continue
        held = [frame.f_locals.get("op"), *reversed(frame.f_locals.values())]
        ops = (each for each in held if isinstance(each, Operation) and not isinstance(each, ModuleOp))
        if (op := next((each for each in ops if place_of(each)), None)) is not None:
            return op
    return None


def blamed(function: Callable[..., object], check: Callable[..., object] | None = None) -> Callable[..., Any]:
    """The method, blamed. `check` takes its answer and its arguments, and raises `TypeError`."""
    path, line = function.__code__.co_filename, function.__code__.co_firstlineno

    @wraps(function)
    def guarded(*arguments: object, **named: object) -> Any:
        with blaming(path, line, arguments[0] if arguments else None):
            answer = function(*arguments, **named)
        try:
            return check(answer, *arguments, *named.values()) if check else answer
        except TypeError as problem:
            raise error(f"in {function.__qualname__}: {problem}", f"{path}:{line}") from None

    return guarded
