"""Loads a user's Python file, and finds the passes and the variants that it defines."""

import sys
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import wraps
from types import FunctionType, ModuleType
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ptopy.diagnostics import CompileError, error
from ptopy.dialects.verifier import verify
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.pipeline import LOWER
from ptopy.passes.policy import Policy
from ptopy.passes.registry import PASS_MODULES
from ptopy.review.hooks import ANSWERS, missing_hook


class Plugin(Policy):
    """A pass has a `name`, and joins the pipeline if it has an `after`. A variant has a `review`."""

    def __init__(self, path: str, taken: Collection[str] = ()) -> None:
        self.path = path
        classes = _classes_in(path)
        self.passes = [_checked(c) for c in classes if issubclass(c, ModulePass) and "name" in vars(c)]
        self.variants = [self._variant(c) for c in classes if issubclass(c, Policy) and "review" in vars(c)]
        if not (self.passes or self.variants):
            problem = error("the plugin defines no pass and no variant", path)
            raise problem.note('a pass class needs a `name`, and a policy class `review = "ID=VARIANT"`')
        for cls in classes:
            is_used = "name" in vars(cls) if issubclass(cls, ModulePass) else "review" in vars(cls)
            if is_used and (missing := missing_hook(cls, classes)):
                raise error(missing, path)
        known = {*PASS_MODULES, *taken}
        for cls in self.passes:
            if cls.name in known:
                raise error(f"the pass '{cls.name}' exists already", path)
            if (after := getattr(cls, "after", None)) is not None and after not in known - {LOWER}:
                raise error(f"'{cls.name}' is to run after '{after}', which is no registered pass", path)
            known.add(cls.name)

    def _variant(self, cls: Any) -> tuple[str, str, type[Policy]]:
        finding, _, variant = str(cls.review).partition("=")
        if not (finding and variant):
            raise error(f"expected {cls.__name__}.review to be 'ID=VARIANT', got {cls.review!r}", self.path)
        return finding, variant, cls

    def rearrange(self, passes: list[str]) -> list[str]:
        passes = list(passes)
        for cls in self.passes:
            if (after := getattr(cls, "after", None)) in passes:
                passes.insert(passes.index(after) + 1, cls.name)
        return passes


def _classes_in(path: str) -> list[Any]:
    """The file is run without the import system, so that it leaves no cache beside itself."""
    try:
        with open(path, "rb") as file:
            text = file.read()
    except OSError as problem:
        raise error(f"cannot read the plugin: {problem.strerror}", path) from None
    module = ModuleType(f"ptopy_plugin_{path}")
    module.__file__ = path
    sys.modules[module.__name__] = module  # where a dataclass looks for its module
    with _blaming(path):
        exec(compile(text, path, "exec", dont_inherit=True), vars(module))
    found = (each for each in vars(module).values() if isinstance(each, type))
    classes = [cls for cls in dict.fromkeys(found) if cls.__module__ == module.__name__]
    for cls in (cls for cls in classes if issubclass(cls, ModulePass | Policy)):
        checks = ANSWERS if issubclass(cls, Policy) else {}
        for name, member in list(vars(cls).items()):
            if isinstance(member, FunctionType) and member.__code__.co_filename == path:
                setattr(cls, name, _blamed(member, path, checks.get(name)))
    return classes


@contextmanager
def _blaming(path: str, fallback_line: int | None = None) -> Iterator[None]:
    """A fault in a plugin is its author's mistake, so it is a diagnostic on the plugin's line."""
    try:
        yield
    except CompileError:
        raise
    except (Exception, SystemExit) as problem:
        lines = [
            frame.lineno for frame in traceback.extract_tb(problem.__traceback__) if frame.filename == path
        ]
        line = lines[-1] if lines else getattr(problem, "lineno", fallback_line)
        where = f"{path}:{line}" if line else path
        raise error(f"the plugin raised {type(problem).__name__}: {problem}", where) from None


def _blamed(
    function: Callable[..., object], path: str, check: Callable[..., object] | None
) -> Callable[..., Any]:
    line = function.__code__.co_firstlineno

    @wraps(function)
    def guarded(*arguments: object, **named: object) -> Any:
        with _blaming(path, line):
            answer = function(*arguments, **named)
        try:
            return check(answer, *arguments, *named.values()) if check else answer
        except TypeError as problem:
            raise error(f"in {function.__qualname__}: {problem}", f"{path}:{line}") from None

    return guarded


def _checked(cls: Any) -> type[Pass]:
    """The pass, which may be a plain xDSL one and may build xDSL's own ops, followed by the verifier."""

    def run(self: Any, module: ModuleOp, ctx: PassContext) -> None:
        if issubclass(cls, Pass):
            cls.run(self, module, ctx)
        else:
            cls.apply(self, ctx, module)
        try:
            verify(module)
        except CompileError as problem:
            raise problem.note(f"the IR became invalid in the pass {cls.name}") from None

    bases = (cls,) if issubclass(cls, Pass) else (cls, Pass)
    members = {"run": run, "name": cls.name, "__doc__": cls.__doc__}
    return type(cls)(cls.__name__, bases, members)  # type: ignore[no-any-return]
