"""The progress of a batch on a terminal. It is loaded by name, so that a plain compile does without Rich."""

from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

T = TypeVar("T")


def shown(outcomes: Iterable[T], count: int) -> Iterable[T]:
    return track(outcomes, "compiling", count, console=Console(stderr=True), transient=True)
