"""Finds the core of each top-level op of a mixed function, or explains why it has none."""

from __future__ import annotations

from collections.abc import Sequence

from ptopy.diagnostics import CompileError
from ptopy.dialects.func import Call, Func, definition_of
from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.sections import Section
from ptopy.ir import Op, ops_in, walk
from ptopy.ir.verifier import arch_of
from ptopy.passes.sections.kinds import Kinds, uncovered, votes
from ptopy.target import Arch, Core, Pipe

WRAP = "wrap the ambiguous region in pto.section.cube or pto.section.vector"
_MOST_SHOWN = 3


class Statement:
    """A top-level op, summed up with all that it holds outside sections."""

    __slots__ = ("ambiguous", "called", "op", "section", "work")

    def __init__(self, op: Op) -> None:
        self.op = op
        self.work: dict[Core, Op] = {}  # the first op that needs each core
        self.called: set[Core] = set()  # the cores that its callees need
        self.ambiguous: list[Op] = []
        self.section: Op | None = None  # the first that it is or holds

    @property
    def core(self) -> Core | None:
        """The core whose section it belongs in. None for a neutral op, and for one that has no place."""
        return next(iter(self.work)) if len(self.work) == 1 and not (self.ambiguous or self.section) else None

    @property
    def is_neutral(self) -> bool:
        return not (self.work or self.ambiguous)

    def problem(self) -> CompileError:
        """Why no section can hold it."""
        if self.section is not None:
            made = self.op.error(
                "mixes nested explicit pto.section.* with ops outside them, so the function still contains "
                "an uncovered top-level op segment"
            ).note("a section is here", self.section.where)
            for op in (*self.work.values(), *self.ambiguous[:_MOST_SHOWN]):
                made.note(f"wrap '{op.name}' in a section too", op.where)
            return made
        shown = self.ambiguous[:_MOST_SHOWN]
        why = (
            "saw both vector-like and cube-like ops"
            if len(self.work) > 1
            else "ambiguous op(s): " + ", ".join(f"'{op.name}'" for op in shown)
        )
        made = self.op.error(
            f"is outside any section, and its section kind cannot be inferred uniquely: {why}"
        )
        for core, op in self.work.items():
            made.note(f"'{op.name}' needs the {core} core: wrap it in pto.section.{core}", op.where)
        for op in shown:
            made.note(
                f"nothing says which core runs '{op.name}': {WRAP}", None if op is self.op else op.where
            )
        return made


def check_placeable(statements: Sequence[Statement]) -> None:
    for statement in statements:
        if statement.core is None and not statement.is_neutral:
            raise statement.problem()


def statements_of(function: Func, kinds: Kinds) -> list[Statement]:
    arch, policy = arch_of(function), kinds.policy
    ballot = kinds.ballot(function)
    is_mixed = bool(ballot.cores or ballot.sections)
    flags = _SharedFlags(function, arch)
    statements = []
    for top in (op for block in function.regions[0].blocks for op in ops_in(block)):
        statement = Statement(top)
        followers: dict[Core, Op] = {}
        calls = []
        for op in uncovered([top]):
            if isinstance(op, Section):
                statement.section = statement.section or op
            elif isinstance(op, Call):
                calls.append(op)
            elif op.aliased() is not None and op.removable:  # a view, which both cores may make
                continue
            elif core := policy.core_of(op, arch) or flags.core_of(op):
                (statement.work if votes(op) else followers).setdefault(core, op)
            elif policy.is_ambiguous(op, arch) or (_pipes(op) and votes(op)):
                statement.ambiguous.append(op)
        if statement.is_neutral and is_mixed and len(followers) == 1 and not (statement.section or calls):
            statement.work = followers
        if len(statement.work) == 1 and policy.absorbs_ambiguous_ops:
            statement.ambiguous = []
        for call in calls:
            for core in sorted(kinds.needed_by(definition_of(call.target()))):
                statement.called.add(core)
                if statement.work:  # a call needs no guard, but must not fall under the wrong one
                    statement.work.setdefault(core, call)
        statements.append(statement)
    return statements


def _pipes(op: Op) -> tuple[Pipe | None, Pipe | None] | None:
    return op.signalled_pipes() if isinstance(op, PtoOp) else None


class _SharedFlags:
    """Places flags on pipes that both cores have: a flag belongs where there is work for it to order."""

    def __init__(self, function: Func, arch: Arch) -> None:
        self.function = function
        self.arch = arch
        self.place: dict[Op, int] = {}
        self.spans: dict[tuple[Pipe, Core], tuple[int, int]] = {}  # the first and last places with such work

    def core_of(self, flag: Op) -> Core | None:
        if (pipes := _pipes(flag)) is None:
            return None
        if not self.place:
            self._survey()
        # Both ends of a local flag must get one answer, so only a cross-core flag looks at its own place.
        (reported, held), place = pipes, self.place[flag]
        cores = set(Core)
        if reported is not None:
            cores &= self._users(reported, 0, len(self.place) if held else place)
        if held is not None:
            cores &= self._users(held, 0 if reported else place, len(self.place))
        return cores.pop() if len(cores) == 1 else None

    def _users(self, pipe: Pipe, start: int, end: int) -> set[Core]:
        spans = {core: span for core in Core if (span := self.spans.get((pipe, core)))}
        within = {core for core, (first, last) in spans.items() if first <= end and last >= start}
        return within or set(spans) or ({Core.VECTOR} if pipe is Pipe.MTE3 else set(Core))

    def _survey(self) -> None:
        blocks = self.function.regions[0].blocks
        for place, top in enumerate(op for block in blocks for op in ops_in(block)):
            for op in uncovered([top]):
                self.place[op] = place
                if isinstance(op, Section):
                    self._note(walk(op), op.kind, place)
                elif core := op.core(self.arch):
                    self._note([op], core, place)

    def _note(self, ops: Sequence[Op], core: Core, place: int) -> None:
        for op in ops:
            for phase in op.phases(self.arch):
                first, _ = self.spans.get((phase.pipe, core), (place, place))
                self.spans[phase.pipe, core] = first, place
