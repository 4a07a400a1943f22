"""The settings of one compile."""

from __future__ import annotations

from typing import Any, Literal, TypeVar

from ptopy.diagnostics import either, error
from ptopy.passes.policy import Policy
from ptopy.target import ARCHS, EVENT_IDS

SyncMode = Literal["none", "insert", "bufid", "barrier-all"]

_T = TypeVar("_T")

_CHOICES: dict[str, tuple[object, ...]] = {
    "arch": (None, *ARCHS),
    "level": (None, 1, 2, 3),
    "sync": ("none", "insert", "bufid", "barrier-all"),
    "backend": (None, "emitc", "vpto"),
}


class Options:
    """Each class attribute is a setting and its default. Instances are never changed."""

    arch: str | None = None  # None: the one that the input names, or else a3
    level: int | None = None  # None: 3 if the input gives addresses, or else 2
    sync: SyncMode = "none"
    event_ids: int = EVENT_IDS  # the ids of each pool that auto-sync may use
    backend: str | None = None
    infer_layout: bool = True
    verify_sync: bool = False  # run the race checker on the result
    trace: Literal["strip", "keep", "emit"] = "strip"  # what becomes of trace markers
    trace_capacity: int = 1022  # records for each core and group; with its header, a row of 16 KiB
    policies: tuple[Policy, ...] = ()  # review variants, each of which stands in for a default policy

    def __init__(self, **settings: Any) -> None:
        for name, value in settings.items():
            if name not in Options.__annotations__:
                raise TypeError(f"unknown option '{name}'")
            if name in _CHOICES and value not in _CHOICES[name]:
                allowed = either([choice for choice in _CHOICES[name] if choice is not None])
                raise error(f"expected {name} to be {allowed}, got {value!r}")
        vars(self).update(settings)

    def replace(self, **settings: Any) -> Options:
        return Options(**vars(self) | settings)

    def policy(self, default: type[_T]) -> _T:
        """The last chosen policy of this class, or else the class's own behaviour."""
        return next((each for each in self.policies[::-1] if isinstance(each, default)), None) or default()
