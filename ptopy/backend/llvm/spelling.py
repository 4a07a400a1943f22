"""How the names of intrinsics spell types, and which of the two namings a release of CANN reads."""

import re
from enum import StrEnum
from typing import NamedTuple

from ptopy.diagnostics import error
from ptopy.dialects.vpto.types import REGISTER_BYTES
from ptopy.target import DTYPES

_FIRST_RELEASE = (9, 0, 0)
_NARROW_FLOATS = {
    "f8E4M3": "f8e4m3",
    "f8E4M3FN": "f8e4m3",
    "f8E5M2": "f8e5m2",
    "!pto.hif8": "hif8",
    "!pto.f4E1M2x2": "f4e1m2x2",
    "!pto.f4E2M1x2": "f4e2m1x2",
}


class Naming(StrEnum):
    BETA = "beta"
    RELEASE = "release"


def naming_for(version: str | None) -> Naming:
    """A suffix, as in `9.0.0-beta.1`, comes before the release of that number."""
    if version is None:
        return Naming.BETA
    found = re.fullmatch(r"(\d{1,9})\.(\d{1,9})(?:\.(\d{1,9}))?([-.][A-Za-z][\w.-]*)?", version, re.ASCII)
    if found is None:
        raise error(f"--cann-output-version expects a version such as 9.0.0 or 9.0.0-beta.1, got '{version}'")
    numbers = tuple(int(part or 0) for part in found.groups()[:3])
    return Naming.RELEASE if (numbers, not found[4]) >= (_FIRST_RELEASE, True) else Naming.BETA


def element(dtype: str) -> str:
    """`s32`, `u8`, `f16` or `f8e4m3`. A type that no instruction computes with goes by its bits."""
    found = DTYPES[dtype]
    if dtype in _NARROW_FLOATS:
        return _NARROW_FLOATS[dtype]
    is_bits = found.lane or dtype in ("i1", "!pto.f8E8M0")
    if found.is_float and not is_bits:
        return dtype
    return f"{'u' if found.unsigned or is_bits else 's'}{found.size * 8}"


def narrow_format(dtype: str) -> str:
    """`e4m3` or `e2m1x2`, as the Cube core's instructions have it."""
    return element(dtype)[2:]


class Lanes(NamedTuple):
    """The parts that a template of a name may use. The examples are for `!pto.vreg<64xui32>`."""

    plain: str  # v64i32
    signed: str  # v64u32
    element: str  # u32
    sign: str  # u


def lanes_of(dtype: str) -> Lanes:
    """For a register of this element type."""
    lane, count = element(dtype), REGISTER_BYTES // DTYPES[dtype].size
    plain = f"i{lane[1:]}" if lane[0] in "su" else lane
    return Lanes(f"v{count}{plain}", f"v{count}{lane}", lane, "u" if lane[0] == "u" else "s")
