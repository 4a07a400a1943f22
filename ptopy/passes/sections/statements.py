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

    __slots__ = ("ambiguous", "called", "followers", "op", "section", "work")

    def __init__(self, op: Op) -> None:
        self.op = op
        self.work: dict[Core, Op] = {}  # the first op that needs each core
        self.followers: dict[Core, Op] = {}  # the same, among ops that cast no vote
        self.called: dict[Core, Op] = {}  # and among calls
        self.ambiguous: list[Op] = []
        self.section: Op | None = None  # the first that it is or holds

    @property
    def core(self) -> Core | None:
        """The core whose section it belongs in. None for a neutral op, and for one that has no place."""
        return next(iter(self.work)) if len(self.work) == 1 and not (self.ambiguous or self.section) else None

    @property
    def is_neutral(self) -> bool:
        return not (self.work or self.ambiguous)

    @property
    def can_follow(self) -> bool:
        return len(self.followers | self.called) == 1 and self.section is None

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
    arch, ballot = arch_of(function), kinds.ballot(function)
    flags = _SharedFlags(function, arch)
    tops = (op for block in function.regions[0].blocks for op in ops_in(block))
    statements = [_summed_up(top, arch, kinds, flags) for top in tops]
    # In a mixed function, ops that cast no vote get sections: all or none, so no pair of flags is parted.
    following = [statement for statement in statements if statement.is_neutral and statement.followers]
    if (ballot.cores or ballot.sections) and all(statement.can_follow for statement in following):
        for statement in following:
            statement.work = statement.followers
    return statements


def _summed_up(top: Op, arch: Arch, kinds: Kinds, flags: _SharedFlags) -> Statement:
    statement, policy = Statement(top), kinds.policy
    for op in uncovered([top]):
        if isinstance(op, Section):
            statement.section = statement.section or op
        elif isinstance(op, Call):
            for needed in sorted(kinds.needed_by(definition_of(op.target()))):
                statement.called.setdefault(needed, op)
        elif op.aliased() is not None and op.removable:  # a view, which both cores may make
            continue
        elif core := policy.core_of(op, arch) or flags.core_of(op):
            (statement.work if votes(op) else statement.followers).setdefault(core, op)
        elif policy.is_ambiguous(op, arch) or (_pipes(op) and votes(op)):
            statement.ambiguous.append(op)
    if len(statement.work) == 1 and policy.absorbs_ambiguous_ops:
        statement.ambiguous = []
    if statement.work:  # a call needs no guard, but must not fall under the wrong one
        statement.work = statement.called | statement.work
    return statement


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
                else:
                    for each in Core:
                        self._note([op], each, place)

    def _note(self, ops: Sequence[Op], core: Core, place: int) -> None:
        for op in ops:
            for phase in op.phases(self.arch):
                first, _ = self.spans.get((phase.pipe, core), (place, place))
                self.spans[phase.pipe, core] = first, place
