"""Which memory a tile goes to, where only its later uses tell.

A trace starts from a guess for each line that makes a tile. Where a use shows a better choice, or that the
guess was wrong, the kernel is traced again.
"""

from collections.abc import Hashable
from enum import Enum, auto

from ptopy.diagnostics import CompileError
from ptopy.lang.places import Place, mistake, span_of
from ptopy.lang.python_state import kernel_frames
from ptopy.lang.tracer import tracer

Site = Hashable


class Choice(Enum):
    MAT = auto()  # a load that is only multiplied
    ACC = auto()  # zeros to which products are added
    VEC = auto()  # a sum that a loop also uses on the Vector cores, so it leaves acc at once
    EACH_TRIP = auto()  # a factor in vec that its loop changes, so it cannot be handed over before


class Retrace(BaseException):
    """Gives up this trace. It passes through the kernel's own `except Exception`."""

    def __init__(self, choices: dict[Site, Choice]) -> None:
        self.choices = choices


class Choices(dict[Site, Choice]):
    """Those that earlier traces have made."""


def unsteady(place: Place | None = None) -> CompileError:
    message = "this kernel is traced several times to place its tiles, and does not do the same each time"
    return mistake(message, "make it depend on its arguments alone", place)


def site_here(what: str) -> Site:
    """The line of the kernel that is being traced, with the calls that led to it."""
    return what, *map(span_of, kernel_frames())


def choice_at(site: Site) -> Choice | None:
    choices: Choices = tracer().part(Choices)
    return choices.get(site)
