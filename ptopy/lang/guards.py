"""Lines that a kernel prints, and conditions on which it stops."""

from collections.abc import Sequence
from typing import NamedTuple

from ptopy.lang import scalars
from ptopy.lang.control import Branch
from ptopy.lang.places import Place
from ptopy.lang.scalars import Integer, Scalar
from ptopy.lang.tracer import emit, prologue, tracer

STOP = "stop"  # the key under which a scope may know its own way to stop at a subscript


def say(parts: Sequence[object], place: Place | None = None) -> None:
    """Print run-time numbers and the text between them. One op takes one number."""
    pending = ""
    for part in parts:
        if isinstance(part, Scalar):
            dtype, conversion = ("f32", "%f") if part.kind == scalars.FLOAT else ("i64", "%ld")
            emit("pto.print", place, scalar=scalars.as_type(part, dtype), format=pending + conversion)
            pending = ""
        else:
            pending += str(part).replace("%", "%%")
    if pending:
        emit("pto.print", place, scalar=scalars.as_type(0, "i32"), format=pending)


def stop_unless(holds: Scalar | bool, message: Sequence[object], place: Place | None = None) -> None:
    known = scalars.truth_of(holds)
    if not known:
        with Branch(holds ^ True if known is None else True).then():
            say([*message, "\n"], place)
            emit("pto.trap", place)


def require_at_most(size: Integer, most: int, message: Sequence[object], place: Place | None = None) -> None:
    """Hold a number that follows from the dynamic sizes against a limit, as the function starts."""
    around = tracer().scope
    if not around.never_runs and (key := ("limit", scalars.key_of(size), most)) not in around.body.done:
        around.body.done.add(key)
        with prologue():
            stop_unless(scalars.compare("le", size, most), message, place)


class Subscript(NamedTuple):
    """An index into an axis of `whole` elements, or with None the start of a slice."""

    position: Integer
    whole: Integer | None
    axis: int
    place: Place

    def check(self, owner: str) -> None:
        """Only a run in the simulator pays for this."""
        if not tracer().is_simulated or tracer().scope.never_runs:
            return
        holds, axis = scalars.compare("ge", self.position, 0), f"axis {self.axis} of {owner}"
        stop = tracer().scope.find(STOP) or stop_unless
        if self.whole is None:
            stop(holds, ["a slice starts at ", self.position, f", outside {axis}"], self.place)
            return
        message = ["the index ", self.position, f" is outside {axis}, which has ", self.whole]
        stop(holds & scalars.compare("lt", self.position, self.whole), message, self.place)
