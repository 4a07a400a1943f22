"""`ptopy.compare`, and `--compare-each`, which does the same after every pass."""

import os
from collections.abc import Mapping, Sequence

from xdsl.dialects.builtin import ModuleOp

from ptopy.diagnostics import CompileError, Diagnostic
from ptopy.dialects.utils.locations import place_of
from ptopy.driver.observers import Watcher, fingerprint
from ptopy.driver.plugins import Plugins, policies_for
from ptopy.passes.base import PassContext
from ptopy.passes.manager import PipelineStep
from ptopy.passes.options import Options
from ptopy.passes.pipeline import SYNC_PASSES
from ptopy.sim.compare.verdict import Comparison, Reference, Subject, diagnostics_of, has_flags
from ptopy.syntax import parse_source
from ptopy.syntax.internals import cloned
from ptopy.syntax.sources import as_source

_Program = str | os.PathLike[str] | ModuleOp

_BLAME = {
    "differs": "changes a result",
    "races": "adds a race or a fault in the flags",
    "hangs": "adds a hang",
}


def compare(
    a: _Program,
    b: _Program,
    *,
    rtol: float = 0.0,
    races: bool = True,
    functions: str | Sequence[str] | None = None,
    arch: str | None = None,
    blocks: int | None = None,
    inputs: Mapping[str, float] | None = None,
    seed: int = 0,
    plugins: Plugins = (),
) -> Comparison:
    """Run two programs on the same generated inputs, and check both for races and hangs.

    With `races=False`, or if neither has a flag or a barrier, races within a core are left to auto-sync.
    """
    policies_for(plugins)
    arch = Options(arch=arch).arch
    modules = [
        each if isinstance(each, ModuleOp) and not arch else parse_source(as_source(each), arch)
        for each in (a, b)
    ]
    awaits_sync = not (races and any(map(has_flags, modules)))
    first, second = (Subject(module, awaits_sync, functions) for module in modules)
    reference = Reference(first, rtol, inputs or {}, seed, blocks)
    return reference.compare(second, ("in A", "in B"), first, both_ways=True)


class Comparer(Watcher):
    """Holds the IR after each pass to the results of the IR before the first."""

    def __init__(self, rtol: float = 0.0) -> None:
        self._rtol = rtol
        self._module: ModuleOp | None = None
        self._unchecked: list[tuple[str, Subject]] = []

    def start(self, steps: Sequence[PipelineStep], module: ModuleOp, ctx: PassContext) -> None:
        super().start(steps, module, ctx)
        if module is self._module:  # a compile goes on to split its container
            return
        self._module, self._seen, self._is_synced = module, fingerprint(module), False
        self._earlier, self._unchecked = self._subject(module), []
        self._reference = Reference(self._earlier, self._rtol)
        if obstacles := self._reference.obstacles():
            raise CompileError(*obstacles).note("--compare-each needs an input that the simulator can run")
        ctx.diagnostics += self._reference.remarks()

    def _subject(self, module: ModuleOp) -> Subject:
        is_to_come = any(step.pass_.name in SYNC_PASSES for step in self.pending)
        self._is_synced |= has_flags(module) and not is_to_come
        return Subject(cloned(module), awaits_sync=is_to_come or not self._is_synced)

    def after(self, stage: str, module: ModuleOp | None) -> None:
        if module is None or ((seen := fingerprint(module)) == self._seen and stage not in SYNC_PASSES):
            return
        self._is_synced |= stage in SYNC_PASSES
        subject = self._subject(module)
        # Flags that appear in IR that had none need not be all that it lacks.
        subject.awaits_sync |= self._earlier.awaits_sync and stage not in SYNC_PASSES
        self._seen = seen
        if any(step.pass_.name in SYNC_PASSES for step in self.pending):
            # The checker is slow, and what it would find now it finds after auto-sync too.
            self._unchecked.append((stage, subject))
            self._hold(stage, subject, subject)
            return
        if subject.faults and subject.faults.keys() - self._earlier.faults.keys():
            for its_stage, unchecked in self._unchecked:
                self._hold(its_stage, unchecked, self._earlier)
        self._hold(stage, subject, self._earlier)
        self._earlier, self._unchecked = subject, []

    def _hold(self, stage: str, subject: Subject, earlier: Subject) -> None:
        comparison = self._reference.compare(subject, ("before", "after"), earlier)
        if not comparison.same:
            place = _file_of(subject.program.module)
            blame = Diagnostic("error", f"the pass {stage} {_BLAME[comparison.verdict]}", place)
            raise CompileError(blame, *diagnostics_of(comparison))


def _file_of(module: ModuleOp) -> str | None:
    place = place_of(module)
    return place if place is None or isinstance(place, str) else place.source.name
