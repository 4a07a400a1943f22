"""`check`: find races, hangs and misused flags, with no input data."""

from collections.abc import Mapping, Sequence

import numpy as np
from xdsl.dialects.func import FuncOp

from ptopy.diagnostics import either, error
from ptopy.dialects.utils.attributes import dtype_of
from ptopy.dialects.utils.locations import place_of
from ptopy.sim.checker.probes import sightings
from ptopy.sim.checker.report import Report, finding_of
from ptopy.sim.checker.search import Sighting
from ptopy.sim.dtypes import Array
from ptopy.sim.findings import Fault
from ptopy.sim.launch import (
    Launch,
    check_block_count,
    declared_grid,
    kernels,
    named_functions,
    sampled_blocks,
    unlaunched_entries,
)
from ptopy.sim.parameters import input_name, parameter_name, scalar_value
from ptopy.sim.program import Input, Program

MOST_CHECKED_BLOCKS = 48  # the clocks grow with the square of this
_SEVERITIES = ("error", "warning", "remark")


def check(
    source: Input,
    *,
    functions: str | Sequence[str] | None = None,
    arch: str | None = None,
    blocks: int | None = None,
    inputs: Mapping[str, float] | None = None,
) -> Report:
    """Check each kernel in a path, text or module, or only the one that `functions` names.

    `inputs` fixes scalars that would else be searched over, by the names that findings use. IR that
    does not verify, such as a copy that the hardware lacks, raises `CompileError`.
    """
    program = Program(source, arch)
    if blocks is not None:
        check_block_count(blocks, MOST_CHECKED_BLOCKS)
    groups = kernels(program) if functions is None else [named_functions(program, functions)]
    launches = [
        Launch(
            program,
            group,
            blocks,
            () if blocks else sampled_blocks(declared_grid(group), MOST_CHECKED_BLOCKS),
        )
        for group in groups
    ]
    report = check_launches(program, launches, inputs or {})
    for entry in unlaunched_entries(program) if functions is None else ():
        message = "runs on threads that nothing here launches, so it is unchecked"
        report.findings.append(finding_of(Fault("incomplete", entry, message, "warning"), {}))
    return report


def _check_types(groups: Sequence[Sequence[FuncOp]], fixed: Mapping[str, float]) -> None:
    for function in (function for group in groups for function in group):
        for value in function.body.blocks[0].args:
            if (name := parameter_name(value))[1:] in fixed and (dtype := dtype_of(value.type)):
                scalar_value(function, name, dtype, fixed[name[1:]])


def _given(launch: Launch, arguments: Sequence[object]) -> tuple[dict[str, float], dict[str, Array]]:
    scalars: dict[str, float] = {}
    arrays: dict[str, Array] = {}
    for function in launch.functions:
        for parameter, given in zip(function.args, arguments, strict=False):
            name, dtype = input_name(launch, function, parameter.index), dtype_of(parameter.type)
            if dtype and given is not None:
                scalars[name.removeprefix("%")] = scalar_value(function, name, dtype, given)
            elif isinstance(given, np.ndarray):
                arrays[name] = np.ascontiguousarray(given).reshape(-1).view(np.uint8)
    return scalars, arrays


def check_launches(
    program: Program,
    launches: Sequence[Launch],
    inputs: Mapping[str, float],
    arguments: Sequence[object] = (),
) -> Report:
    """`arguments` are arrays and numbers for the parameters in order, with None for those to search over."""
    fixed = {name.removeprefix("%"): value for name, value in inputs.items()}
    groups = [launch.functions for launch in launches]
    _check_types(groups, fixed)
    found: dict[object, Sighting] = {}
    trials, used = 0, set()
    for launch in launches:
        scalars, arrays = _given(launch, arguments)
        search, seen = sightings(program, launch, scalars | fixed, arrays)
        for each in seen:
            found.setdefault(each.fault.key, each)
        trials += len(search.outcomes)
        used |= {name.removeprefix("%") for outcome in search.outcomes for name in outcome.inputs}
    if unknown := [name for name in fixed if name not in used]:
        parameters = [
            value for group in groups for function in group for value in function.body.blocks[0].args
        ]
        names = list(dict.fromkeys(parameter_name(value) for value in parameters if dtype_of(value.type)))
        problem = error(f"the kernel has no input named {unknown[0]}", place_of(program.module))
        raise problem.note(f"expected one such as {either(names)}") if names else problem
    findings = [finding_of(fault, values) for fault, values, _ in found.values()]
    findings.sort(key=lambda finding: (_SEVERITIES.index(finding.severity), finding.places[0]["line"] or 0))
    return Report(findings, [[function.sym_name.data for function in group] for group in groups], trials)
