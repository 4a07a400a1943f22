"""Cuts a mixed function into runs of one core's work, and puts each in a section."""

from collections.abc import Sequence

from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation, SSAValue

from ptopy.diagnostics import CompileError
from ptopy.dialects.pto.effects import only_observes, pipe_effects
from ptopy.dialects.pto.sections import SECTIONS, Section, running_core
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.editing import append, detach, insert_before, move_before
from ptopy.dialects.utils.locations import op_error, place_of
from ptopy.dialects.utils.traits import is_removable, is_terminator
from ptopy.dialects.utils.traversal import ops_in, users, walk
from ptopy.passes.base import PassContext
from ptopy.passes.normalize_sections.kinds import Kinds, settles_core
from ptopy.passes.normalize_sections.one_sided import OneSided
from ptopy.passes.normalize_sections.probes import probes_in, take_in
from ptopy.passes.normalize_sections.statements import WRAP, Statement, check_placeable, statements_of
from ptopy.passes.policy import Policy
from ptopy.target import Arch, Core


class Segment:
    """The top-level ops of one new section, and those from between them that move in front of it."""

    def __init__(self, core: Core, ops: Sequence[Operation] = ()) -> None:
        self.core = core
        self.ops = list(ops)
        self.hoisted: list[Operation] = []


class SegmentPolicy(Policy):
    """Where sections start and end. A neutral op ends one, unless a value made in it is needed later."""

    def segments(self, statements: Sequence[Statement], arch: Arch) -> list[Segment]:
        check_placeable(statements)
        return _Cutter(statements, arch, self).segments()

    def joins(self, gap: Sequence[Operation]) -> bool:
        """Whether to join two runs for one core. It is asked only where the ops between them allow that."""
        return False


def cover(function: FuncOp, kinds: Kinds, policy: SegmentPolicy, ctx: PassContext) -> None:
    statements, ops = statements_of(function, kinds), kinds.requirements(function).ops
    order, probes = [statement.op for statement in statements], set[Operation]()
    if any(only_observes(op) for op in ops):
        probes = probes_in(function)
        statements = [statement for statement in statements if statement.op not in probes]
    if len(function.regions[0].blocks) > 1 and (work := [s.op for s in statements if not s.is_neutral]):
        problem = op_error(
            function, "has several blocks and no single kind, so its sections cannot be inferred"
        )
        raise problem.note("wrap this in pto.section.cube or pto.section.vector", place_of(work[0]))
    segments = _cut(function, statements, kinds, policy)
    if segments or any(op.results and (isinstance(op, CallOp) or not settles_core(op)) for op in ops):
        OneSided(function, kinds, {op: each.core for each in segments for op in each.ops}).warn(ctx)
    for segment in segments:
        section = insert_before(segment.ops[0], SECTIONS[segment.core].around())
        for op in segment.hoisted:
            move_before(section, op)
        for op in segment.ops:
            append(section.body.block, detach(op))
        if probes:
            take_in(section, order[order.index(segment.ops[0]) :], probes)
        _check_no_escape(section)
    if kinds.is_mixed(function):
        for statement in statements:
            _guard_bound_ops(statement, ctx)


def _cut(
    function: FuncOp, statements: Sequence[Statement], kinds: Kinds, policy: SegmentPolicy
) -> list[Segment]:
    """A call, or a harmless load, whose value no section could hold is left to both cores, as by PTOAS."""
    calls = [s for s in statements if isinstance(s.op, CallOp) and s.op.results]
    loads = [s for s in statements if s.is_optional and s.op.results]
    if not (calls or loads) or len(function.regions[0].blocks) > 1:
        return policy.segments(statements, arch_of(function))
    values = OneSided(function, kinds, {s.op: s.core for s in statements if s.core})
    for core in Core:
        making = [s for s in (*calls, *loads) if (s.core or values.maker_of(s.op)) is core]
        misused = values.misused([s.op for s in making], core)
        for statement in (s for s in making if not misused.isdisjoint(s.op.results)):
            statement.is_optional = isinstance(statement.op, CallOp)
            statement.work = {core: statement.op}
    try:
        return policy.segments(statements, arch_of(function))
    except CompileError:
        for statement in (s for s in (*calls, *loads) if s.is_optional):
            statement.follow({})
    return policy.segments(statements, arch_of(function))


def _guard_bound_ops(statement: Statement, ctx: PassContext) -> None:
    """Those that no run has taken get a section each, wherever they stand."""
    for op, core in statement.bound.items():
        if op.results or running_core(op):
            continue
        if core is None:
            ctx.warn(op, f"runs on both cores, as nothing says which one it is for: {WRAP}")
        else:
            append(insert_before(op, SECTIONS[core].around()).body.block, detach(op))


def _check_no_escape(section: Section) -> None:
    """A policy may be anyone's, and a compile does not verify between passes."""
    inside = set(walk(section))
    for op in ops_in(section.body.block):
        for result in op.results:
            for user in users(result):
                if user not in inside:
                    problem = op_error(
                        user, f"operand #{user.operands.index(result)} does not dominate this use"
                    )
                    raise problem.note(
                        f"its definition was moved into a {section.KIND} section", place_of(op)
                    )


class _Run:
    """A segment that is still growing."""

    def __init__(self, core: Core) -> None:
        self.segment = Segment(core)
        self.defined: set[SSAValue] = set()
        self.handles: set[SSAValue] = set()  # that its ops may have rebound or reshaped
        self.reach = -1  # the last statement that uses one of its values
        self.awaited: Operation | None = None  # the op that makes that value

    def decides(self, op: Operation) -> bool:
        """Whether its values go into every effect of the op."""
        known, is_used = set[SSAValue](), False
        for each in (op, *walk(op)):
            if any(value in self.defined or value in known for value in each.operands):
                if each is op:
                    return True
                known.update(each.results)
                is_used = True
            elif not (each.regions or is_removable(each) or is_terminator(each)):
                return False
        return is_used

    def can_pass(self, op: Operation) -> bool:
        """Whether an op without effects gives the same in front of the run as after it."""
        return self.defined.isdisjoint(op.operands) and self.handles.isdisjoint(op.operands)


class _Cutter:
    def __init__(self, statements: Sequence[Statement], arch: Arch, policy: SegmentPolicy) -> None:
        self.statements = statements
        self.arch = arch
        self.policy = policy
        self.place = {op: i for i, each in enumerate(statements) for op in (each.op, *walk(each.op))}

    def segments(self) -> list[Segment]:
        found, index = [], 0
        while index < len(self.statements):
            if (core := self.statements[index].core) is None:
                index += 1
                continue
            run = _Run(core)
            while (end := self._next_end(run, index)) > index:
                for statement in self.statements[index:end]:
                    self._take(run, statement)
                index = end
            found.append(run.segment)
        return found

    def _next_end(self, run: _Run, index: int) -> int:
        """How far the run goes on from `index`."""
        statements, core = self.statements, run.segment.core
        if index == len(statements):
            return index
        if index <= run.reach or statements[index].core is core:
            return index + 1
        resumes = index
        while resumes < len(statements) and self._has_no_effect(statements[resumes]):
            resumes += 1
        end = resumes
        while end < len(statements) and statements[end].core is core:
            end += 1
        gap = [statement.op for statement in statements[index:resumes]]
        return end if end > resumes and self._can_join(run, gap, end) and self.policy.joins(gap) else index

    def _can_join(self, run: _Run, gap: Sequence[Operation], end: int) -> bool:
        staying: set[SSAValue] = set()
        for op in gap:
            if not (run.can_pass(op) and staying.isdisjoint(op.operands)):
                if self._last_use(op) >= end:
                    return False
                staying.update(op.results, (v for v in op.operands if dtype_of(v.type) is None))
        return True

    def _has_no_effect(self, statement: Statement) -> bool:
        op = statement.op
        return (
            statement.is_neutral and is_removable(op) and not op.regions and not pipe_effects(op, self.arch)
        )

    def _last_use(self, op: Operation) -> int:
        uses = (user for result in op.results for user in users(result) if not only_observes(user))
        return max((self.place.get(user, -1) for user in uses), default=-1)

    def _take(self, run: _Run, statement: Statement) -> None:
        op, segment = statement.op, run.segment
        inputs = [value for each in (op, *walk(op)) for value in each.operands]
        if self._has_no_effect(statement):
            if run.can_pass(op):
                segment.hoisted.append(op)
                return
        elif statement.core is not segment.core and not self._may_follow(run, statement, inputs):
            raise self._blocked(run, statement, uses_value=not run.defined.isdisjoint(inputs))
        segment.ops.append(op)
        run.defined.update(op.results)
        run.handles.update(value for value in inputs if dtype_of(value.type) is None)
        if (last := self._last_use(op)) > run.reach:
            run.reach, run.awaited = last, op

    def _may_follow(self, run: _Run, statement: Statement, inputs: Sequence[SSAValue]) -> bool:
        """Whether the other core can do without a neutral op: a read, or a use of what it does not have."""
        op, core = statement.op, run.segment.core
        if (
            not statement.is_neutral
            or is_terminator(op)
            or statement.section
            or statement.called.keys() - {core}
        ):
            return False
        if is_removable(op):
            return True
        # Each core has its own copy of an array or a tile handle, and the other's would go stale.
        spaces = [getattr(value.type, "space", None) for value in inputs if dtype_of(value.type) is None]
        is_private = all(space is not None and space.core in (None, core) for space in spaces)
        return is_private and run.decides(op)

    def _blocked(self, run: _Run, statement: Statement, *, uses_value: bool) -> CompileError:
        core, op = run.segment.core, statement.op
        assert run.awaited is not None
        if uses_value:
            made = op_error(
                op, f"uses a value that only the {core} core has, but cannot join that core's section"
            )
            mend = "pass the value through memory, or write the sections yourself"
        else:
            made = op_error(
                op, f"stands between a value that only the {core} core has and a use of that value"
            )
            mend = f"move it, or wrap the value and its uses in one pto.section.{core}"
        return made.note("the value is made here", place_of(run.awaited)).note(mend)
