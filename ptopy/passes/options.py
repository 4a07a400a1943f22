"""The settings of one compile."""

from __future__ import annotations

from dataclasses import dataclass, replace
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


@dataclass(frozen=True)
class Options:
    """What the flags of a command say. A pass's own options override these."""

    arch: str | None = None  # None: the one that the input names, or else a3
    level: int | None = None  # None: 3 if the input gives addresses, or else 2
    sync: SyncMode = "none"
    event_ids: int = EVENT_IDS  # the ids of each pool that auto-sync may use
    backend: str | None = None
    cann_version: str | None = None  # it chooses the naming of LLVM intrinsics
    infer_layout: bool = True
    explain_sync: bool = False  # say on each flag and barrier which accesses it orders
    line_directives: bool = False  # map the C++ to the source with #line
    allow_unregistered: bool = False
    verify_each: bool | None = None  # None: only after the passes of plugins
    optimize: bool = False  # overlap the pipes and the cores
    prove_sync: bool = False  # run the prover on the result
    verify_sync: bool = False  # run the race checker on the result
    trace: Literal["strip", "keep", "emit"] = "strip"  # what becomes of trace markers
    trace_capacity: int = 1022  # records for each core and group; with its header, a row of 16 KiB
    policies: tuple[Policy, ...] = ()  # review variants, each of which stands in for a default policy

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                allowed = either([choice for choice in choices if choice is not None])
                raise error(f"expected {name} to be {allowed}, got {value!r}")
        if self.optimize and self.sync == "none":
            raise error("the optimiser needs auto-sync, since it moves tiles and ops")

    def replace(self, **settings: Any) -> Options:
        return replace(self, **settings)

    @property
    def waived(self) -> tuple[type, ...]:
        return tuple(cls for policy in self.policies for cls in policy.waived)

    def policies_of(self, kind: type[_T]) -> list[_T]:
        return [each for each in self.policies if isinstance(each, kind)]

    def policy(self, default: type[_T]) -> _T:
        """The last chosen policy of this class, or else the class's own behaviour."""
        return (self.policies_of(default) or [default()])[-1]
