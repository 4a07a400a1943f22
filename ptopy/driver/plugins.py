"""The policies for a compile's plugins and review variants. Most compiles have none, and import nothing."""

import os
from collections.abc import Mapping, Sequence
from importlib import import_module
from types import ModuleType

from ptopy.dialects.extensions import installed
from ptopy.passes.policy import Policy

Plugins = Sequence[str | os.PathLike[str] | ModuleType]
Review = str | Sequence[str] | Mapping[str, str]


def choices_in(review: Review) -> Sequence[str]:
    """Variants are given by finding, or as `ID=VARIANT`."""
    if isinstance(review, Mapping):
        return [f"{finding}={variant}" for finding, variant in review.items()]
    return [review] if isinstance(review, str) else review


def policies_for(plugins: Plugins = (), review: Review = ()) -> tuple[Policy, ...]:
    if not (plugins or review or installed()):
        return ()
    bench = import_module("ptopy.review.bench").Bench(plugins)
    return tuple(bench.policies(bench.read_choices(choices_in(review))))
