"""Loads a user's Python file, and finds the ops, the passes and the variants that it defines."""

import os
import sys
from collections.abc import Collection, Iterable
from functools import cache
from types import FunctionType, ModuleType
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ptopy.diagnostics import error
from ptopy.dialects import extensions
from ptopy.dialects.pto.custom import CustomOp
from ptopy.passes.base import Pass, PassContext
from ptopy.passes.manager import verify_after
from ptopy.passes.pipeline import LOWER
from ptopy.passes.policy import Policy
from ptopy.passes.registry import PASS_MODULES
from ptopy.plugin.blame import blamed, blaming
from ptopy.plugin.hooks import ANSWERS, missing_hook

PluginSource = str | os.PathLike[str] | ModuleType

_SIDES = ("before", "after")


def load(plugin: PluginSource) -> ModuleType:
    """Run a plugin file, or take an imported module, and make its ops known. The result is the module."""
    module = plugin if isinstance(plugin, ModuleType) else _run(os.fspath(plugin))
    _plugin_of(module)
    extensions.register(module)
    return module


def plugins_from(given: Iterable[PluginSource]) -> list["Plugin"]:
    """The installed plugins, and then these."""
    if isinstance(given, str | os.PathLike | ModuleType):
        given = [given]
    modules = dict.fromkeys(map(load, [*extensions.installed(), *given]))
    known = set(PASS_MODULES)
    for plugin in map(_plugin_of, modules):
        plugin.check_names(known)
        known.update(cls.name for cls in plugin.passes)
    return list(map(_plugin_of, modules))


class Plugin(Policy):
    """A pass has a `name`, and joins the pipeline by its `before` or `after`. A variant has a `review`."""

    def __init__(self, module: ModuleType) -> None:
        self.path = path = module.__file__ or module.__name__
        added, classes = extensions.register(module), _classes_in(module)
        for cls in {*classes, *(base for each in added for base in each.__mro__)}:
            _blame_methods(cls)
        self.passes = [_checked(c) for c in classes if issubclass(c, ModulePass) and "name" in vars(c)]
        self.variants = [self._variant(c) for c in classes if issubclass(c, Policy) and "review" in vars(c)]
        if not (self.passes or self.variants or added):
            problem = error("the plugin defines no pass and no variant, and no op", path)
            raise problem.note('an op or a pass needs a `name`, and a policy class `review = "ID=VARIANT"`')
        for cls in classes:
            is_used = "name" in vars(cls) if issubclass(cls, ModulePass) else "review" in vars(cls)
            if is_used and (missing := missing_hook(cls, classes)):
                raise error(missing, path)

    def check_names(self, taken: Collection[str]) -> None:
        own = [cls.name for cls in self.passes]
        for index, cls in enumerate(self.passes):
            known = {*taken, *own[:index]}
            if cls.name in known:
                raise error(f"the pass '{cls.name}' exists already", self.path)
            for side, other in _anchors(cls).items():
                if other not in known - {LOWER}:
                    message = f"'{cls.name}' is to run {side} '{other}', which is no registered pass"
                    raise error(message, self.path)

    def _variant(self, cls: Any) -> tuple[str, str, type[Policy]]:
        finding, _, variant = str(cls.review).partition("=")
        if not (finding and variant):
            raise error(f"expected {cls.__name__}.review to be 'ID=VARIANT', got {cls.review!r}", self.path)
        return finding, variant, cls

    def rearrange(self, passes: list[str]) -> list[str]:
        passes = list(passes)
        for cls in self.passes:
            for side, other in _anchors(cls).items():
                if other in passes:
                    passes.insert(passes.index(other) + (side == "after"), cls.name)
        return passes


_plugin_of = cache(Plugin)


def _anchors(cls: type[ModulePass]) -> dict[str, str]:
    return {side: other for side in _SIDES if isinstance(other := getattr(cls, side, None), str)}


def _run(path: str) -> ModuleType:
    try:
        with open(path, "rb") as file:
            return _module_of(path, os.path.realpath(path), file.read())
    except OSError as problem:
        raise error(f"cannot read the plugin: {problem.strerror}", path) from None


@cache
def _module_of(path: str, real_path: str, text: bytes) -> ModuleType:
    """The file is run without the import system, so that it leaves no cache beside itself."""
    module = ModuleType(f"ptopy_plugin_{path}")
    module.__file__ = path
    sys.modules[module.__name__] = module  # where a dataclass looks for its module
    if (folder := os.path.dirname(real_path)) not in sys.path:
        sys.path.append(folder)  # last, so that a file there hides no library
    with blaming(path):
        exec(compile(text, path, "exec", dont_inherit=True), vars(module))
    return module


def _classes_in(module: ModuleType) -> list[Any]:
    """Its own passes and policies, and those that it imports from beside it for more than a base."""
    members = (each for each in vars(module).values() if isinstance(each, type))
    found = [cls for cls in dict.fromkeys(members) if issubclass(cls, ModulePass | Policy)]
    folder = os.path.dirname(os.path.realpath(module.__file__ or "")) + os.sep
    bases = {base for cls in found for base in cls.__mro__[1:]}

    def is_beside(cls: type) -> bool:
        path = getattr(sys.modules.get(cls.__module__), "__file__", None)
        return not extensions.is_own(cls) and os.path.realpath(path or os.sep).startswith(folder)

    return [
        cls for cls in found if cls.__module__ == module.__name__ or (is_beside(cls) and cls not in bases)
    ]


@cache
def _blame_methods(cls: type) -> None:
    if extensions.is_own(cls) or not issubclass(cls, ModulePass | Policy | CustomOp):
        return
    checks = ANSWERS if issubclass(cls, Policy) else {}
    for name, member in list(vars(cls).items()):
        if isinstance(member, FunctionType) and member.__globals__.get("__name__") == cls.__module__:
            setattr(cls, name, member if name.startswith("__") else blamed(member, checks.get(name)))


def _checked(cls: Any) -> type[Pass]:
    """The pass, which may be a plain xDSL one and may build xDSL's own ops, followed by the verifier."""

    def run(self: Any, module: ModuleOp, ctx: PassContext) -> None:
        if issubclass(cls, Pass):
            cls.run(self, module, ctx)
        else:
            cls.apply(self, ctx, module)
        if ctx.options.verify_each is not False:
            verify_after(cls.name, module, ctx.options)

    bases = (cls,) if issubclass(cls, Pass) else (cls, Pass)
    members = {"run": run, "name": cls.name, "__doc__": cls.__doc__}
    return type(cls)(cls.__name__, bases, members)  # type: ignore[no-any-return]
