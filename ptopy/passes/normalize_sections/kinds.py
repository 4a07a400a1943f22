"""Infers the kind of whole functions and modules from the cores that their ops require."""

from collections.abc import Iterable

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.ir import Operation

from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.effects import core_of, only_observes, pipe_effects
from ptopy.dialects.pto.functions import callee_of, definition_of, functions_in, halves_of, reachable
from ptopy.dialects.pto.marks import role_core
from ptopy.dialects.pto.sections import Section, own_kind, running_core, set_kind
from ptopy.dialects.pto.types import BufferType
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.orders import post_order
from ptopy.dialects.utils.traversal import ops_in, ops_of
from ptopy.passes.policy import Policy
from ptopy.target import Arch, Core, Pipe


class CorePolicy(Policy):
    """How one op is classified."""

    absorbs_ambiguous_ops = False  # they follow the work that shares a loop or a branch with them

    def core_of(self, op: Operation, arch: Arch) -> Core | None:
        """The only core that can run the op."""
        return core_of(op, arch)

    def is_ambiguous(self, op: Operation, arch: Arch) -> bool:
        """Whether an op with no core must stop the ops around it from being given one."""
        return False


def uncovered(ops: Iterable[Operation]) -> list[Operation]:
    """These ops and all that they hold, in text order. Sections are listed, but not entered."""
    found = []
    for op in ops:
        found.append(op)
        if op.regions and not isinstance(op, Section):
            found += uncovered(inner for r in op.regions for block in r.blocks for inner in ops_in(block))
    return found


def settles_core(op: Operation) -> bool:
    return not isinstance(op, PtoOp) or op.SETTLES_CORE


def flag_pipes(op: Operation) -> tuple[Pipe | None, Pipe | None] | None:
    return op.signalled_pipes() if isinstance(op, PtoOp) else None


def is_bound(op: Operation, arch: Arch) -> bool:
    """Whether it settles no core, yet goes wrong on the other core: a scalar access or a cross-core flag."""
    return not settles_core(op) and (None in (flag_pipes(op) or ()) or bool(pipe_effects(op, arch)))


def guarded_core(function: FuncOp) -> Core | None:
    """The only core that runs its body. The other gets zeros for its results."""
    return own_kind(function) if function.is_declaration else running_core(function)


def _hinted_cores(declaration: FuncOp) -> set[Core]:
    """Without a body, only its role and the memories that it is given say where its work is."""
    hints = (
        type_.space.core for type_ in declaration.function_type.inputs.data if isinstance(type_, BufferType)
    )
    return {core for core in (role_core(declaration), *hints) if core}


def _declared_core(declaration: FuncOp) -> Core | None:
    definition, role = definition_of(declaration), role_core(declaration)
    if definition is not declaration:
        return (running_core(definition) or role) if len(halves_of(definition)) == 1 else None
    calls = (
        op for op in ops_of(declaration.parent_op() or declaration, CallOp) if callee_of(op) is declaration
    )
    cores = _hinted_cores(declaration)
    is_agreed = len(cores) == 1 and all(running_core(call) in (None, *cores) for call in calls)
    return role or (cores.pop() if is_agreed else None)


class CoreRequirements:
    """The cores that the ops outside a function's sections require."""

    def __init__(self, function: FuncOp, policy: CorePolicy) -> None:
        arch = arch_of(function)
        self.ops = uncovered([function])[1:]
        self.sections = {op.KIND for op in self.ops if isinstance(op, Section)}
        self.callees = [definition_of(callee_of(op)) for op in self.ops if isinstance(op, CallOp)]
        self.cores: set[Core] = set()
        self.bound: set[Core] = set()  # the cores of the ops that are bound to one
        self.has_ambiguous = False
        for op in self.ops:
            if (core := policy.core_of(op, arch)) is None:
                self.has_ambiguous |= policy.is_ambiguous(op, arch)
            elif settles_core(op) and not isinstance(op, Section):
                self.cores.add(core)
            elif is_bound(op, arch):
                self.bound.add(core)

    @property
    def only_forwards(self) -> bool:
        """Whether the function is one call and the return of its results."""
        ops = [op for op in self.ops if not only_observes(op)]
        call, end = ops[0], ops[-1]
        is_pair = len(ops) == 2 and isinstance(call, CallOp) and isinstance(end, ReturnOp)
        return is_pair and tuple(end.operands) == tuple(call.results)


class Kinds:
    def __init__(self, policy: CorePolicy) -> None:
        self.policy = policy
        self._requirements: dict[FuncOp, CoreRequirements] = {}
        self._needs: dict[FuncOp, set[Core]] = {}
        self._workers: dict[FuncOp, FuncOp] = {}
        self.result_cores: dict[FuncOp, Core | None] = {}  # see `OneSided`

    def requirements(self, function: FuncOp) -> CoreRequirements:
        if function not in self._requirements:
            self._requirements[function] = CoreRequirements(function, self.policy)
        return self._requirements[function]

    def needed_by(self, function: FuncOp) -> set[Core]:
        """The cores that must reach a call of the function for all its work to be done."""
        if function not in self._needs:
            for each in post_order(function, self._open_callees):
                self._needs[each] = self._gathered_needs(each)
        return self._needs[function]

    def _open_callees(self, function: FuncOp) -> list[FuncOp]:
        is_closed = function.is_declaration or guarded_core(function)
        return [] if is_closed else [f for f in self.requirements(function).callees if f not in self._needs]

    def _gathered_needs(self, function: FuncOp) -> set[Core]:
        needs: set[Core] = set()
        for reached in reachable(function, self._open_callees):
            if kind := guarded_core(reached):
                needs.add(kind)
            elif reached.is_declaration:
                needs |= _hinted_cores(reached)
            else:
                own = self.requirements(reached)
                needs.update(
                    own.cores, own.bound, own.sections, *(self._needs.get(f, ()) for f in own.callees)
                )
        return needs

    def is_mixed(self, function: FuncOp) -> bool:
        """For a function that is left without a kind: whether it is meant for both cores."""
        requirements = self.requirements(function)
        return bool(requirements.cores or requirements.sections) or len(self.needed_by(function)) > 1

    def _worker(self, function: FuncOp) -> FuncOp:
        """The function at the end of a chain of those that only forward."""
        chain: dict[FuncOp, None] = {}
        while function not in self._workers and function not in chain:
            chain[function] = None
            requirements = self.requirements(function)
            if requirements.only_forwards and not requirements.callees[0].is_declaration:
                function = requirements.callees[0]
        worker = self._workers.get(function, function)
        self._workers |= dict.fromkeys(chain, worker)
        return worker

    def inferred(self, function: FuncOp) -> Core | None:
        """Its callees cannot give a function a kind, as they guard themselves, but they can rule one out."""
        requirements = self.requirements(self._worker(function))
        if (
            len(requirements.cores) != 1
            or requirements.sections
            or requirements.has_ambiguous
            or requirements.bound - requirements.cores
        ):
            return None
        (kind,) = requirements.cores
        needs = [
            self.needed_by(callee) for callee in (*self.requirements(function).callees, *requirements.callees)
        ]
        return kind if own_kind(function) in (None, kind) and all(n <= {kind} for n in needs) else None

    def mark(self, root: ModuleOp) -> list[FuncOp]:
        """Give modules and functions their kinds, and return the functions that are left without one."""
        unknown = [function for function in functions_in(root) if running_core(function) is None]
        # A module's kind also covers the modules in it, so only a module without any can be given one.
        for module in dict.fromkeys(function.parent_op() for function in unknown):
            assert isinstance(module, ModuleOp)
            functions = functions_in(module)
            kinds = {self.inferred(f) if f.parent_op() is module else None for f in functions}
            if len(kinds) == 1 and (kind := kinds.pop()):
                set_kind(module, kind)
        for function in unknown:
            if running_core(function) is None and (kind := self.inferred(function)):
                set_kind(function, kind)
        self._guard_callees([f for f in unknown if running_core(f) is None and self.is_mixed(f)])
        return [function for function in unknown if running_core(function) is None]

    def mark_declarations(self, root: ModuleOp) -> None:
        """Code for one core may be built for that core alone, so calls of it need a guard of their own."""
        for declaration in (op for op in functions_in(root, declarations=True) if op.is_declaration):
            if own_kind(declaration) is None and (kind := _declared_core(declaration)):
                set_kind(declaration, kind)

    def _guard_callees(self, callers: list[FuncOp]) -> None:
        """Both cores reach what a mixed function calls, so bound ops alone give such a callee its kind."""
        seen = set(callers)
        for caller in callers:
            for callee in self.requirements(caller).callees:
                if callee in seen or callee.is_declaration or running_core(callee):
                    continue
                seen.add(callee)
                if bound := self.requirements(callee).bound:
                    set_kind(callee, *bound)
                else:
                    callers.append(callee)
