"""The methods that a plugin may override, and what each must answer."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ptopy.diagnostics import either
from ptopy.passes.base import FunctionPass, Pass
from ptopy.target import Core

_PASS_HOOKS: dict[type, list[str]] = {FunctionPass: ["run_on", "run"], Pass: ["run"], ModulePass: ["apply"]}
_POLICY_HOOKS = ("joins", "core_of", "handle_strays", "choose", "unreachable", "rearrange")


def _list_of(kind: type, what: str) -> Callable[..., list[Any]]:
    def checked(answer: object, *_: object) -> list[Any]:
        if not isinstance(answer, list | tuple) or not all(isinstance(each, kind) for each in answer):
            raise TypeError(f"expected it to return a list of {what}, got {answer!r:.40}")
        return list(answer)

    return checked


def _core(answer: Any, *_: object) -> Core | None:
    if answer not in (None, *Core):
        raise TypeError(f"expected it to return 'cube', 'vector' or None, got {answer!r:.40}")
    return answer and Core(answer)


def _candidate(answer: object, policy: object, site: object, name: str, candidates: Sequence[object]) -> Any:
    if answer is not None and answer not in candidates:
        raise TypeError(f"expected it to return one of the candidates or None, got {answer!r:.40}")
    return answer


# Each takes the answer and the method's arguments, and gives the answer as the passes need it.
ANSWERS: dict[str, Callable[..., Any]] = {
    "rearrange": _list_of(str, "pass names"),
    "unreachable": _list_of(ModuleOp, "modules"),
    "core_of": _core,
    "choose": _candidate,
}


def missing_hook(cls: type, own: Sequence[type]) -> str:
    """Why a class would do nothing, as with a misspelt method. `own` are the plugin's classes."""
    if issubclass(cls, ModulePass):
        hooks = next(names for base, names in _PASS_HOOKS.items() if issubclass(cls, base))
        is_idle = _methods(base for base in cls.__mro__ if base not in _PASS_HOOKS).isdisjoint(hooks)
    else:
        hooks = [name for name in _POLICY_HOOKS if hasattr(cls, name)]
        added = _methods(base for base in cls.__mro__ if base in own)
        is_idle = bool(added) and added.isdisjoint(_methods(base for base in cls.__mro__ if base not in own))
    return f"expected {cls.__name__} to define {either(hooks)}" if is_idle else ""


def _methods(classes: Iterable[type]) -> set[str]:
    return {name for cls in classes for name, each in vars(cls).items() if callable(each) and name[0] != "_"}
