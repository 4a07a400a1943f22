"""Checks of subscripts on threads, in a run of the simulator."""

from collections.abc import Sequence

from ptopy.dialects.utils.attributes import scalar_type
from ptopy.lang import scalars
from ptopy.lang.control import Branch
from ptopy.lang.guards import stop_unless
from ptopy.lang.places import Place
from ptopy.lang.scalars import Scalar
from ptopy.lang.tiles import Tile, new_tile
from ptopy.lang.tracer import back_in, emit, tracer


class LateStops:
    """Threads can neither print nor stop, so they leave a note in a tile, which their core then reads."""

    def __init__(self) -> None:
        self._around = tracer().scope
        self._notes: list[tuple[Tile, Sequence[object], Place]] = []

    def stop_unless(self, holds: Scalar, message: Sequence[object], place: Place) -> None:
        """The numbers in the message are integers."""
        if scalars.truth_of(holds):
            return
        with back_in(self._around):
            note = new_tile((1, len(message) + 1), "i32")
            emit("pto.texpands", scalar=scalars.as_type(0, "i32"), dst=note)
        with Branch(holds ^ True).then():
            for at, part in enumerate([1, *message]):
                if not isinstance(part, str):
                    emit("pto.tsetval", dst=note, offset=at, val=scalars.as_type(part, "i32"))
        self._notes.append((note, message, place))

    def read(self) -> None:
        for note, message, place in self._notes:
            failed, *parts = (
                part
                if isinstance(part, str)
                else scalars.wrap(emit("pto.tgetval", src=note, offset=at, dst=scalar_type("i32")).dst)
                for at, part in enumerate([1, *message])
            )
            stop_unless(scalars.compare("eq", failed, 0), parts, place)
