"""Where each op stands in a function now, and roughly how often and how long it runs."""

from collections.abc import Collection, Sequence
from math import prod

from xdsl.dialects.scf import ForOp
from xdsl.ir import Operation

from ptopy.analysis.op_costs import static_cost
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.utils.traversal import ops_under
from ptopy.passes.optimize.storage.body import Body

USUAL_TRIPS = 8  # of a loop whose bounds are not known


class Outline:
    """`spans` has the first and the last position of each op, with all that it holds."""

    def __init__(self, body: Body) -> None:
        self._body = body
        self.spans: dict[Operation, tuple[int, int]] = {}
        self._loops: dict[Operation, tuple[ForOp, ...]] = {}
        self._trips: dict[ForOp, int] = {}
        self._clock = [0.0]  # the cycles of all runs of the ops before each position
        self._enter(body.function, ())
        self.end = len(self._clock) - 1

    def _enter(self, parent: Operation, loops: tuple[ForOp, ...]) -> None:
        clock, runs = self._clock, self.runs(loops)
        for op in ops_under(parent):
            start, self._loops[op] = len(clock) - 1, loops
            clock.append(
                clock[-1] + (runs * static_cost(op, self._body.arch).body if isinstance(op, TileOp) else 0)
            )
            if op.regions:
                self._enter(op, (*loops, op) if isinstance(op, ForOp) else loops)
                clock.append(clock[-1])
            self.spans[op] = start, len(clock) - 2

    def trips(self, loop: ForOp) -> int:
        if loop not in self._trips:
            fewest, most = self._body.trips(loop)
            self._trips[loop] = max(fewest, min(most, USUAL_TRIPS), 1)
        return self._trips[loop]

    def runs(self, loops: Sequence[ForOp]) -> int:
        return prod(map(self.trips, loops))

    def cycles(self, after: int, before: int) -> float:
        """Of the ops between two positions, one after the other, in all their runs."""
        return self._clock[before] - self._clock[min(after + 1, before)]

    def holds(self, outer: Operation, op: Operation) -> bool:
        return self.spans[outer][0] < self.spans[op][0] <= self.spans[outer][1]

    def loops_around(self, ops: Sequence[Operation]) -> tuple[ForOp, ...]:
        """Those that hold all of these, the outermost first."""
        one, other = (self._loops[pick(ops, key=self.spans.__getitem__)] for pick in (min, max))
        return tuple(loop for loop, same in zip(one, other, strict=False) if loop is same)

    def lifetime(self, ops: Sequence[Operation], carriers: Collection[Operation]) -> tuple[int, int]:
        """Of what these ops share. It spans each loop that it enters, leaves or is carried by."""
        around = self.loops_around(ops)
        spans = [self.spans[loop] for loop in around if loop in carriers]
        spans += [self.spans[(*self._loops[op][len(around) :], op)[0]] for op in ops]
        return min(span[0] for span in spans), max(span[1] for span in spans)
