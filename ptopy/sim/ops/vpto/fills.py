"""Registers made from one number."""

from __future__ import annotations

from typing import Any

import numpy as np

from ptopy.dialects.vpto.fills import VBr, VCi, VDup
from ptopy.sim.dtypes import Array, widened
from ptopy.sim.ops.vpto.registers import computes, zeroed


@computes("pto.vbr")
def vbr(op: VBr, number: Array) -> Array:
    return number


@computes("pto.vci")
def vci(op: VCi, first: Array) -> Any:
    return widened(first) + np.arange(op.result.type.lanes) * (-1 if op.order == "DESC" else 1)


@computes("pto.vdup")
def vdup(op: VDup, source: Array, active: Array) -> Array:
    return zeroed(source.flat[-1 if op.position == "HIGHEST" else 0], active)
