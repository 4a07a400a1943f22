"""Further trials, for the findings that depend on what the checker assumes."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from xdsl.ir import Operation

from ptopy.dialects import pto
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.utils.traversal import defining_op
from ptopy.sim.checker.explorer import Outcome, Trial
from ptopy.sim.checker.scalar_cache import LOST_STORE, STALE_LOAD
from ptopy.sim.checker.search import Search, Sighting
from ptopy.sim.dtypes import Array
from ptopy.sim.findings import Fault
from ptopy.sim.launch import Launch
from ptopy.sim.program import Program
from ptopy.target import Space

_CREDIT_TRIALS = 4


def sightings(
    program: Program, launch: Launch, fixed: Mapping[str, float], arrays: Mapping[str, Array]
) -> tuple[Search, list[Sighting]]:
    """The search of a launch, and all that it and the probes found."""
    search = Search(program, launch, fixed, arrays)
    search.run()
    return search, [
        *_without_chance(search),
        *_between_blocks(search, fixed),
        *_on_extra_credits(search),
    ]


def _without_chance(search: Search) -> Iterator[Sighting]:
    """Small guesses crowd addresses together, so what needs them close must also show on large ones."""
    for each in search.found.values():
        fault, trial = each.fault, each.trial
        if (
            trial
            and fault.kind in (LOST_STORE, STALE_LOAD)
            and _is_absent(search, fault, trial._replace(spread="all"))
        ):
            continue
        if trial and _is_placed_by_data(fault) and _is_absent(search, fault, trial._replace(spread="loaded")):
            message = f"{fault.message}, if the offsets that they load from memory are that close"
            each = each._replace(fault=replace(fault, severity="remark", message=message))
        yield each


def _is_absent(search: Search, fault: Fault, trial: Trial) -> bool:
    outcome = search.probe(trial)
    has_run = all(id(op.parent) in outcome.blocks for op in (fault.op, fault.related[0][0]))
    return (
        has_run
        and not outcome.was_cut
        and outcome.failure is None
        and all(each.key != fault.key for each in outcome.faults)
    )


def _is_race_of_cores(fault: Fault) -> bool:
    return fault.kind == "race" and len(set(fault.details.get("cores", ()))) > 1


def _is_placed_by_data(fault: Fault) -> bool:
    """Whether cores race in GM at an address that comes from memory, as from a table of peers."""
    if not _is_race_of_cores(fault) or fault.details["space"] != Space.GM:
        return False
    operands = [*fault.op.operands, *fault.related[0][0].operands]
    values = [each for each in operands if not isinstance(each.type, TileBufType)]
    if isinstance(fault.op, pto.StoreScalarOp | pto.StoreOp):
        values = [each for each in values if each is not fault.op.value]
    for value in values:
        op = defining_op(value)
        if isinstance(op, pto.LoadScalarOp | pto.LoadOp):
            return True
        sources = (
            ()
            if op is None
            else [op.source, *op.offsets]
            if isinstance(op, pto.PartitionViewOp)
            else op.operands
        )
        values += [each for each in sources if each not in values]
    return False


def _between_blocks(search: Search, fixed: Mapping[str, float]) -> Iterator[Sighting]:
    """A kernel that asks for its block is meant for several, whose scalar stores may share a line."""
    asks = any(outcome.stores_scalars and "block_idx" in outcome.inputs for outcome in search.outcomes)
    if not asks or search.launch.blocks > 1 or "block_idx" in fixed or "block_num" in fixed:
        return
    pair = Search(search.program, Launch(search.program, search.launch.functions, 2), fixed, search.arrays)
    pair.run()
    # Where two blocks store to the very same bytes even on large guesses, the kernel is for one block.
    undivided = _racing_ops(pair.probe(Trial(0, spread="all")))
    for each in _without_chance(pair):
        fault = each.fault
        if fault.kind == LOST_STORE and len(set(fault.details["blocks"])) > 1 and fault.op not in undivided:
            yield each


def _racing_ops(outcome: Outcome) -> set[Operation]:
    return {fault.op for fault in outcome.faults if _is_race_of_cores(fault) and fault.severity == "error"}


def _on_extra_credits(search: Search) -> Iterator[Sighting]:
    """Races that show only when a FIFO starts with the credits that A5's library gives it (a5/TPush.hpp)."""
    waited = [each for each in search.outcomes if each.waits_for_credits and not each.skipped_steps]
    waited = waited or [each for each in search.outcomes if each.waits_for_credits]
    for outcome in sorted(waited, key=lambda each: -each.waits_for_credits)[:_CREDIT_TRIALS]:
        for fault in search.probe(outcome.trial, extra_credits=True).faults:
            if _is_race_of_cores(fault) and fault.key not in search.found:
                message = f"{fault.message}, since the library's FIFO on A5 lets a producer overrun its slots"
                fix = "keep the producer at most slot_num entries ahead, with a flag or a FIFO that goes back"
                fault = replace(fault, kind="fifo-overrun", severity="warning", message=message, fix=fix)
                yield Sighting(fault, outcome.inputs)
                return
