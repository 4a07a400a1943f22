"""Compiles and runs a kernel, and keeps what each stage knows before a later one erases it."""

import linecache
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from functools import cached_property
from io import StringIO
from itertools import islice
from typing import Any, NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ptopy.analysis.integers import Integers
from ptopy.diagnostics import CompileError, Diagnostic, Source
from ptopy.dialects.pto.base import TileOp
from ptopy.dialects.pto.effects import pipe_effects
from ptopy.dialects.pto.functions import functions_in, owner
from ptopy.dialects.pto.reservations import ReserveBufferOp
from ptopy.dialects.pto.trace import source_line
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.locations import file_location_in
from ptopy.dialects.utils.properties import unwrap
from ptopy.dialects.utils.traversal import constant_of, walk
from ptopy.driver.profiling import compiled, profile_named, skip_like_blocks
from ptopy.map.tally import Tally
from ptopy.passes.base import PassContext
from ptopy.passes.manager import Observer
from ptopy.passes.memory.inventory import claims_of
from ptopy.passes.pipeline import OPTIMIZATIONS
from ptopy.passes.sync.plan import Plan, plans
from ptopy.sim.events import Work
from ptopy.sim.parameters import parameter_name
from ptopy.sim.runner import choose_launch
from ptopy.sim.timeline.model import Slice, Timeline
from ptopy.sim.timeline.waves import Modeller
from ptopy.target import Space

_MOST_SLICES = 20_000  # more than a page can show, or advice needs
_SAMPLED_OPS = 100  # for the file that most lines belong to
_PREFERS_LOCKS = {"pto-insert-sync": False, "pto-bufid-sync": True}


class Buffer(NamedTuple):
    """A tile, one slot of a multi-buffer, or a reservation."""

    name: str
    space: Space
    low: int
    high: int
    op: Operation


class _Notebook(Observer):
    def __init__(self, ctx: PassContext) -> None:
        self.ctx = ctx
        self.buffers: defaultdict[FuncOp, list[Buffer]] = defaultdict(list)
        self.plans: dict[FuncOp, Plan] = {}

    def before(self, stage: str, module: ModuleOp | None) -> None:
        if module is not None and stage in _PREFERS_LOCKS:
            made = plans(module, self.ctx.options.event_ids, _PREFERS_LOCKS[stage])
            self.plans = {plan.function: plan for plan in made}

    def after(self, stage: str, module: ModuleOp | None) -> None:
        is_moved = stage == OPTIMIZATIONS[-1]
        for function in functions_in(module) if module and (is_moved or stage == "pto-plan-memory") else ():
            # The reservations are gone by the time that tiles have moved.
            self.buffers[function] = [
                each for each in self.buffers[function] if isinstance(each.op, ReserveBufferOp)
            ]
            for op in walk(function):
                for claim in (
                    () if _has_run_time_address(op) else claims_of(op, arch_of(function), Integers())
                ):
                    self.buffers[function].append(Buffer(_buffer_name(op), claim.space, *claim.span, op))


def _buffer_name(op: Operation) -> str:
    if isinstance(op, TileOp):
        return "library scratch"
    name = op.results[0].name_hint if op.results else None
    return unwrap(getattr(op, "buffer_name", None)) or (f"%{name}" if name else "")


def _file_of(op: Operation) -> str:
    return source_line(op).rpartition(":")[0]


def _is_python(file: str) -> bool:
    """A notebook's cell is no file, but Python has its lines."""
    return file in linecache.cache or (file.endswith(".py") and os.path.isfile(file))


def _has_run_time_address(op: Operation) -> bool:
    """It then claims all that it might use, so the run is the better witness."""
    address = getattr(op, "addr", None)
    return address in op.operands and constant_of(address) is None


class Survey:
    """With no `given` arguments, a run that fails leaves `timeline` None and says why in `failure`.

    `timeline` is that of the slowest block, and `work` its start. `run` and `tally` cover the whole launch.
    """

    def __init__(
        self,
        source: Source,
        ctx: PassContext,
        functions: Sequence[str] | None,
        blocks: int | None,
        given: Mapping[str, Any],
        seed: int,
        cores: int | None = None,
    ) -> None:
        self.source, self.ctx, notebook = source, ctx, _Notebook(ctx)
        self._inputs = (functions, blocks, given, seed, cores)
        self.program = program = compiled(source, ctx, [notebook])
        self.arch = program.arch
        self.launch = launch = choose_launch(program, functions, blocks)
        reached = {owner(op) for root in launch.functions for op in program.ops_under(root)}
        self.functions = [function for function in program.functions if function in reached]
        self.ops = [op for function in self.functions for op in walk(function)]
        self.plans = [notebook.plans[function] for function in self.functions if function in notebook.plans]
        working = (op for op in self.ops if pipe_effects(op, self.arch))
        files = [_file_of(op) for op in islice(working, _SAMPLED_OPS)]
        own = _file_of(launch.functions[0])
        self.file = own if own in files or not files else files[0]
        self.buffers = [
            buffer._replace(name=buffer.name or f"tile at {self.line(buffer.op)}")
            for function in self.functions
            for buffer in notebook.buffers[function]
        ]
        self.timeline: Timeline | None = None
        self.run: Modeller | None = None
        self.tally = Tally(lambda block: 1)
        self.failure = ""
        self.assumed: dict[str, Any] = {}  # the scalars that were not given
        skip_like_blocks(program, launch)
        try:
            with redirect_stdout(StringIO()):  # what the kernel prints is no part of its map
                result, self.run = profile_named(
                    program, launch, given, seed, cores, _MOST_SLICES, self._tallies
                )
        except CompileError as problem:
            if given:
                raise
            self.failure, self.tally = str(problem).partition("\n")[0], Tally(lambda block: 1)
            return
        self.timeline = self.run.slowest
        ctx.diagnostics += [*result.warnings, *(Diagnostic("warning", note, None) for note in self.run.notes)]
        scalars = {
            parameter_name(v) for f in launch.functions for v in f.body.blocks[0].args if dtype_of(v.type)
        }
        self.assumed = {n: value for n, value in result.arguments.items() if n in scalars - given.keys()}

    def again(self, source: Source, ctx: PassContext) -> "Survey":
        """Another form of the kernel, on the same inputs."""
        return Survey(source, ctx, *self._inputs)

    def _tallies(self, modeller: Modeller) -> list[Tally]:
        self.tally = Tally(modeller.weight)
        return [self.tally]

    def line(self, op: Operation) -> str:
        """A number alone is a line of `file`."""
        return source_line(op).removeprefix(f"{self.file}:")

    def lines(self, ops: Sequence[Operation]) -> str:
        """The range that they cover in the file of the first."""
        file, places = _file_of(ops[0]), (source_line(op).rpartition(":") for op in ops)
        numbers = sorted({int(number) for name, _, number in places if name == file and number.isdecimal()})
        span = "-".join(map(str, numbers[:: max(len(numbers) - 1, 1)]))
        return span if file == self.file else f"{file}:{span}"

    def python_of(self, ops: Sequence[Operation]) -> str:
        """The lines of Python that they come from, if those can be read."""
        places = filter(None, (file_location_in(op.location) for op in ops))
        lines = sorted({(each.filename.data, each.line.data) for each in places})
        return "\n".join(
            filter(None, (linecache.getline(*each).strip() for each in lines if _is_python(each[0])))
        )

    @cached_property
    def work(self) -> list[tuple[Slice, Work]]:
        slices = self.timeline.slices if self.timeline else ()
        return [(each, each.event) for each in slices if isinstance(each.event, Work)]

    @cached_property
    def ops_left_out(self) -> int:
        ran = self.run.cycles if self.run else ()
        return sum(isinstance(op, TileOp) and op not in ran for op in self.ops)

    def used_spans(self, space: Space) -> list[tuple[int, int]]:
        """The runs of bytes that a buffer covers or that the run touched, in order."""
        spans = {(buffer.low, buffer.high) for buffer in self.buffers if buffer.space is space}
        spans.update((low, high) for where, low, high in self.tally.spans if where is space)
        runs: list[tuple[int, int]] = []
        for low, high in sorted(spans):
            if runs and low <= runs[-1][1]:
                runs[-1] = (runs[-1][0], max(high, runs[-1][1]))
            else:
                runs.append((low, high))
        return runs

    def used_bytes(self, space: Space) -> int:
        return sum(high - low for low, high in self.used_spans(space))
