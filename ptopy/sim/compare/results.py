"""The first place where two runs differ."""

from collections.abc import Iterator

import numpy as np
from xdsl.dialects.func import FuncOp

from ptopy.diagnostics import Diagnostic
from ptopy.dialects.utils.locations import op_diagnostic
from ptopy.sim.compare.runs import Inputs, Run
from ptopy.sim.compare.trials import Trial
from ptopy.sim.dtypes import Array, is_opaque
from ptopy.sim.parameters import buffer_type, parameter_name
from ptopy.target import DTYPES


def first_difference(
    trial: Trial, got: Run, kernel: FuncOp, names: tuple[str, str], rtol: float
) -> Diagnostic | None:
    """`got` is a run of `kernel`. `names` say which program is which, as in "in A" and "in B"."""
    expected = trial.expected
    for position in sorted({*expected.outputs, *got.outputs} & set(range(len(expected.parameters)))):
        dtype = buffer_type(kernel, expected.parameters[position]).dtype
        length = max(len(each.outputs.get(position, ())) for each in (expected, got))
        old, new = (_contents(each, trial.inputs, position, dtype, length) for each in (expected, got))
        is_float = DTYPES[dtype].is_float and not is_opaque(dtype)
        unequal = _unequal(old, new, is_float, rtol)
        for other in trial.alternatives if unequal.any() else ():
            unequal &= ~_unequal(old, _contents(other, trial.inputs, position, dtype, length), is_float, 0)
        if unequal.any():
            index = int(unequal.argmax())
            element = f"{parameter_name(expected.parameters[position])}[{index}]"
            made = op_diagnostic(kernel, "error", "")
            made.message = (
                f"{element} is {old[index]} {names[0]}, but {new[index]} {names[1]}"
                f" ({unequal.sum()} of {length} elements differ)"
            )
            made.notes = list(_stores((expected, got), position, index * old.itemsize, names))
            return made
    for old, new in zip(expected.returned, got.returned, strict=False):
        is_float = old.dtype.kind not in "iub"
        if old.shape != new.shape or _unequal(old, new.astype(old.dtype), is_float, rtol).any():
            old, new = (each[0] if each.size == 1 else each for each in (old, new))
            return op_diagnostic(kernel, "error", f"returns {old} {names[0]}, but {new} {names[1]}")
    if (counts := (len(expected.returned), len(got.returned)))[0] != counts[1]:
        return op_diagnostic(
            kernel, "error", f"returns {counts[0]} values {names[0]}, but {counts[1]} {names[1]}"
        )
    return None


def _contents(run: Run, inputs: Inputs, position: int, dtype: str, length: int) -> Array:
    """What the run did not reach is as it was."""
    contents, written = inputs.start_of(position, dtype, length), run.outputs.get(position)
    if written is not None:
        contents[: len(written)] = written[:length]
    return contents


def _unequal(old: Array, new: Array, is_float: bool, rtol: float) -> Array:
    """By their bits, so the two zeros differ. But all NaNs are one."""
    unequal: Array = old.view(f"u{old.itemsize}") != new.view(f"u{old.itemsize}")
    if is_float and unequal.any():
        with np.errstate(all="ignore"):
            wide_old, wide_new = old.astype(np.float64), new.astype(np.float64)
            unequal &= ~(np.isnan(wide_old) & np.isnan(wide_new))
            if rtol:
                unequal &= ~np.isclose(wide_new, wide_old, rtol=rtol, atol=0)
    return unequal


def _stores(runs: tuple[Run, Run], position: int, byte: int, names: tuple[str, str]) -> Iterator[Diagnostic]:
    for run, name in zip(runs, names, strict=True):
        store = run.store_of(position, byte)
        yield (
            op_diagnostic(store, "note", f"wrote it {name}")
            if store
            else Diagnostic("note", f"nothing wrote it {name}")
        )
