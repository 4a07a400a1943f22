"""The hardware as plain data."""

from ptopy.target.dtypes import DTYPES, DType
from ptopy.target.machine import (
    A3,
    A5,
    ARCHS,
    CROSS_CORE_IDS,
    CUBE_SPACES,
    EVENT_IDS,
    LIBRARY_SCRATCH,
    LOCK_IDS,
    SYNC_ALL_IDS,
    Arch,
    Core,
    Memory,
    Pipe,
    Space,
)

__all__ = [
    "A3",
    "A5",
    "ARCHS",
    "CROSS_CORE_IDS",
    "CUBE_SPACES",
    "DTYPES",
    "EVENT_IDS",
    "LIBRARY_SCRATCH",
    "LOCK_IDS",
    "SYNC_ALL_IDS",
    "Arch",
    "Core",
    "DType",
    "Memory",
    "Pipe",
    "Space",
]
