"""Finds the core of each top-level op of a mixed function, or explains why it has none."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation

from ptopy.diagnostics import CompileError
from ptopy.dialects.pto.effects import core_of, pipe_effects, view_source
from ptopy.dialects.pto.functions import callee_of, callees_of, definition_of, reachable
from ptopy.dialects.pto.marks import role_core
from ptopy.dialects.pto.sections import Section, running_core
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.locations import op_error, place_of
from ptopy.dialects.utils.traits import is_removable
from ptopy.dialects.utils.traversal import ops_in, walk
from ptopy.passes.normalize_sections.kinds import (
    Kinds,
    flag_pipes,
    is_bound,
    settles_core,
    uncovered,
)
from ptopy.target import Arch, Core, Pipe

WRAP = "wrap the ambiguous region in pto.section.cube or pto.section.vector"
_MOST_SHOWN = 3

Use = tuple[Pipe, Core]


class Statement:
    """A top-level op, summed up with all that it holds outside sections."""

    __slots__ = ("ambiguous", "bound", "called", "followers", "is_optional", "op", "section", "work")

    def __init__(self, op: Operation) -> None:
        self.op = op
        self.work: dict[Core, Operation] = {}  # the first op that needs each core
        self.followers: dict[Core, Operation] = {}  # the same, among ops that settle no core
        self.called: dict[Core, Operation] = {}  # and among calls
        self.bound: dict[Operation, Core | None] = {}  # the ops outside `work` that only one core may run
        self.is_optional = False  # it has no work of its own, and may stay outside sections
        self.ambiguous: list[Operation] = []
        self.section: Operation | None = None  # the first that it is or holds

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

    def follow(self, work: dict[Core, Operation]) -> None:
        self.work, self.is_optional = work, bool(work)

    def problem(self) -> CompileError:
        """Why no section can hold it."""
        if self.section is not None:
            made = op_error(
                self.op,
                "mixes nested explicit pto.section.* with ops outside them, so the function still contains "
                "an uncovered top-level op segment",
            ).note("a section is here", place_of(self.section))
            for op in (*self.work.values(), *self.ambiguous[:_MOST_SHOWN]):
                made.note(f"wrap '{op.name}' in a section too", place_of(op))
            return made
        shown = self.ambiguous[:_MOST_SHOWN]
        why = (
            "saw both vector-like and cube-like ops"
            if len(self.work) > 1
            else "ambiguous op(s): " + ", ".join(f"'{op.name}'" for op in shown)
        )
        made = op_error(
            self.op, f"is outside any section, and its section kind cannot be inferred uniquely: {why}"
        )
        for core, op in self.work.items():
            mend = "leave it outside sections" if isinstance(op, CallOp) else f"wrap it in pto.section.{core}"
            made.note(f"'{op.name}' needs the {core} core: {mend}", place_of(op))
        for op in shown:
            made.note(
                f"nothing says which core runs '{op.name}': {WRAP}", None if op is self.op else place_of(op)
            )
        return made


def check_placeable(statements: Sequence[Statement]) -> None:
    for statement in statements:
        if statement.core is None and not statement.is_neutral:
            raise statement.problem()


def statements_of(function: FuncOp, kinds: Kinds) -> list[Statement]:
    arch, requirements = arch_of(function), kinds.requirements(function)
    flags = _SharedFlags(function, arch)
    tops = (op for block in function.regions[0].blocks for op in ops_in(block))
    statements = [_summed_up(top, arch, kinds, flags) for top in tops]
    # In a mixed function, ops that settle no core get sections: all or none, so no pair of flags is parted.
    following = [statement for statement in statements if statement.is_neutral and statement.followers]
    all_follow = (requirements.cores or requirements.sections) and all(
        statement.can_follow for statement in following
    )
    if kinds.is_mixed(function) and len(function.regions[0].blocks) == 1:
        for statement in following:
            if all_follow or (
                statement.can_follow and statement.bound and None not in statement.bound.values()
            ):
                statement.follow(statement.followers)
    return statements


def _summed_up(top: Operation, arch: Arch, kinds: Kinds, flags: _SharedFlags) -> Statement:
    statement, policy = Statement(top), kinds.policy
    for op in uncovered([top]):
        if isinstance(op, Section):
            statement.section = statement.section or op
        elif isinstance(op, CallOp):
            needs = kinds.needed_by(callee := definition_of(callee_of(op)))
            for needed in sorted(needs):
                statement.called.setdefault(needed, op)
            if not (needs or op.results) and (role := role_core(callee)):  # its body does not guard itself
                statement.bound[op] = role
        elif view_source(op) is not None and is_removable(op):  # a view, which both cores may make
            continue
        elif core := policy.core_of(op, arch) or flags.core_of(op):
            (statement.work if settles_core(op) else statement.followers).setdefault(core, op)
            if is_bound(op, arch):
                statement.bound[op] = core
        elif policy.is_ambiguous(op, arch) or (flag_pipes(op) and settles_core(op)):
            statement.ambiguous.append(op)
        elif flag_pipes(op) and is_bound(op, arch):
            statement.bound[op] = None
    if len(statement.work) == 1 and policy.absorbs_ambiguous_ops:
        statement.ambiguous = []
    if statement.work:  # a call needs no guard, but must not fall under the wrong one
        bound = {core: op for op, core in statement.bound.items() if core and core_of(op, arch)}
        statement.work = statement.called | bound | statement.work
    return statement


class _SharedFlags:
    """Places flags on pipes that both cores have: a flag belongs where there is work for it to order."""

    def __init__(self, function: FuncOp, arch: Arch) -> None:
        self.function = function
        self.arch = arch
        self.place: dict[Operation, int] = {}
        self.called: dict[FuncOp, set[Use]] = {}
        self.spans: dict[Use, tuple[int, int]] = {}  # the first and last places with such work

    def core_of(self, flag: Operation) -> Core | None:
        if (pipes := flag_pipes(flag)) is None:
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
                for use in self._uses([op, *walk(op)] if isinstance(op, Section) else [op]):
                    first, _ = self.spans.get(use, (place, place))
                    self.spans[use] = first, place

    def _uses(self, ops: Sequence[Operation]) -> set[Use]:
        """The pipes that these ops and their callees keep busy, with the cores that they do so on."""
        found = self._own_uses(ops)
        for call in (op for op in ops if isinstance(op, CallOp)):
            if (callee := definition_of(callee_of(call))) not in self.called:
                reached = reachable(callee, callees_of)
                self.called[callee] = self._own_uses([op for each in reached for op in walk(each)])
            found |= {use for use in self.called[callee] if running_core(call) in (None, use[1])}
        return found

    def _own_uses(self, ops: Sequence[Operation]) -> set[Use]:
        return {
            (effect.pipe, core)
            for op in ops
            for effect in pipe_effects(op, self.arch)
            for core in Core
            if (running_core(op) or core_of(op, self.arch)) in (None, core)
        }
