"""`cohesive-segments`: one core's work is cut into many sections."""

from collections.abc import Sequence
from itertools import groupby

from xdsl.ir import Operation

from ptopy.dialects.pto.sections import Section
from ptopy.dialects.utils.traits import is_terminator
from ptopy.passes.normalize_sections.segments import Segment, SegmentPolicy
from ptopy.passes.normalize_sections.statements import Statement, check_placeable
from ptopy.target import Arch


class CutAtNeutralOps(SegmentPolicy):
    """Every neutral op ends a section, even one that uses a value made in it."""

    def segments(self, statements: Sequence[Statement], arch: Arch) -> list[Segment]:
        check_placeable(statements)
        runs = groupby(statements, lambda statement: statement.core)
        return [Segment(core, [statement.op for statement in run]) for core, run in runs if core]


class AbsorbNeutralOps(SegmentPolicy):
    """Only the other core's work, a section or the return ends a section."""

    def segments(self, statements: Sequence[Statement], arch: Arch) -> list[Segment]:
        found = []
        for run in self._runs(statements):
            if core := next((statement.core for statement in run if statement.core), None):
                check_placeable([statement for statement in run if statement.ambiguous or statement.section])
                found.append(Segment(core, [statement.op for statement in run]))
            else:
                check_placeable(run)
        return found

    @staticmethod
    def _runs(statements: Sequence[Statement]) -> list[list[Statement]]:
        runs: list[list[Statement]] = [[]]
        core = None
        for statement in statements:
            if isinstance(statement.op, Section) or is_terminator(statement.op):
                runs.append([])
                core = None
                continue
            if core and statement.core and statement.core is not core:
                runs.append([])
            core = statement.core or core
            runs[-1].append(statement)
        return runs


class JoinAcrossPureOps(SegmentPolicy):
    """Runs for one core join across ops without effects, which stay outside where they can."""

    def joins(self, gap: Sequence[Operation]) -> bool:
        return True
