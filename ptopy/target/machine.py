"""Cores, pipes, memories, legal copies and flag pools, by architecture."""

from enum import StrEnum
from functools import cached_property

from ptopy.target.units import MOST_BOXED_PITCH, MOST_COPY_LINES

EVENT_IDS = 8  # per directed pair of pipes
CROSS_CORE_IDS = 16
SYNC_ALL_IDS = range(11, 15)  # those of them that a hard syncall uses
LIBRARY_SCRATCH = (184 * 1024, 192 * 1024)  # the bytes of vec that the A2/A3 library may use unasked
HIGHEST_COUNT = 15  # of a cross-core flag, which then wraps
LOCK_IDS = 32  # get_buf and rls_buf, on A5


class Core(StrEnum):
    CUBE = "cube"
    VECTOR = "vector"


class Pipe(StrEnum):
    S = "PIPE_S"
    V = "PIPE_V"
    M = "PIPE_M"
    MTE1 = "PIPE_MTE1"
    MTE2 = "PIPE_MTE2"
    MTE3 = "PIPE_MTE3"
    FIX = "PIPE_FIX"
    ALL = "PIPE_ALL"
    # The IR can name these, but no op runs on them.
    MTE4 = "PIPE_MTE4"
    MTE5 = "PIPE_MTE5"
    V2 = "PIPE_V2"
    MTE2_L1A = "VIRTUAL_PIPE_MTE2_L1A"
    MTE2_L1B = "VIRTUAL_PIPE_MTE2_L1B"

    @cached_property
    def core(self) -> Core | None:
        """The one kind of core that has this pipe; None for a pipe that both have."""
        return _PIPE_CORES.get(self)


class Space(StrEnum):
    GM = "gm"
    VEC = "vec"
    MAT = "mat"
    LEFT = "left"
    RIGHT = "right"
    ACC = "acc"
    BIAS = "bias"
    SCALING = "scaling"

    @cached_property
    def core(self) -> Core | None:
        """The kind of core that owns this memory; None for GM."""
        return Core.CUBE if self in CUBE_SPACES else Core.VECTOR if self is Space.VEC else None


CUBE_SPACES = frozenset(Space) - {Space.GM, Space.VEC}
_PIPE_CORES = {
    **dict.fromkeys((Pipe.M, Pipe.MTE1, Pipe.FIX), Core.CUBE),
    **dict.fromkeys((Pipe.V, Pipe.V2), Core.VECTOR),
}


class Memory:
    """A local memory: the bytes that a plan may use, and the alignment that a given address needs.

    The two small tables of the Cube core have fewer `real` bytes than PTOAS lets a plan use, and the vendor
    asks for a `safe_alignment` that it does not check.
    """

    def __init__(self, kib: int, alignment: int, *, real_kib: int = 0, safe_alignment: int = 0) -> None:
        self.capacity = kib * 1024
        self.alignment = alignment
        self.real_capacity = (real_kib or kib) * 1024
        self.safe_alignment = safe_alignment or alignment


# What the library converts each type to in one step, apart from the floats of 8 bits and fewer.
_A3_CONVERSIONS = {
    "f32": "f32 f16 bf16 i16 i32 i64",
    "f16": "f32 i32 i16 i8 ui8",
    "bf16": "f32 i32",
    "i8": "f16",
    "ui8": "f16",
    "i16": "f16 f32",
    "i32": "f32 f16 i16 i64",
    "i64": "f32 i32",
}
_A5_CONVERSIONS = _A3_CONVERSIONS | {
    "bf16": "f32 f16 i32",
    "i8": "f16 i16 i32",
    "ui8": "f16 ui16",
    "i16": "f16 f32 ui8 i32 ui32",
    "i32": "f32 ui8 i16 ui16 i64",
    "ui32": "ui8 i16 ui16",
}


class Arch:
    """One family of NPUs. `copies` gives the pipe of each legal (source, destination) pair."""

    def __init__(
        self, name: str, memories: dict[Space, Memory], copies: dict[tuple[Space, Space], Pipe]
    ) -> None:
        self.name = name
        self.is_a5 = name == "a5"
        # Each has a Cube core and two Vector cores. Some parts have fewer.
        self.clusters = 36 if self.is_a5 else 24
        self.tick_nanoseconds = 1 if self.is_a5 else 20  # the period of get_sys_cnt
        # The A2/A3 library cuts the counts of a copy from or to GM to the width of the instruction's fields.
        self.most_vec_copy_rows = float("inf") if self.is_a5 else MOST_COPY_LINES
        self.most_mat_load_pitch = float("inf") if self.is_a5 else MOST_BOXED_PITCH
        self.memories = memories
        self.copies = copies

    def conversions_of(self, dtype: str) -> list[str]:
        return (_A5_CONVERSIONS if self.is_a5 else _A3_CONVERSIONS).get(dtype, "").split()

    def __str__(self) -> str:
        return "A5" if self.is_a5 else "A2/A3"

    def __reduce__(self) -> str:
        return self.name.upper()


def _memories(vec_kib: int, acc_kib: int, bias_kib: int, scaling_kib: int) -> dict[Space, Memory]:
    return {
        Space.VEC: Memory(vec_kib, 32),
        Space.MAT: Memory(512, 32),
        Space.LEFT: Memory(64, 512),
        Space.RIGHT: Memory(64, 512),
        Space.ACC: Memory(acc_kib, 512),
        Space.BIAS: Memory(64, 32, real_kib=bias_kib, safe_alignment=64),
        Space.SCALING: Memory(vec_kib, 32, real_kib=scaling_kib, safe_alignment=128),
    }


_COMMON_COPIES = {
    (Space.GM, Space.VEC): Pipe.MTE2,
    (Space.GM, Space.MAT): Pipe.MTE2,
    (Space.VEC, Space.GM): Pipe.MTE3,
    (Space.ACC, Space.GM): Pipe.FIX,
    (Space.MAT, Space.LEFT): Pipe.MTE1,
    (Space.MAT, Space.RIGHT): Pipe.MTE1,
    (Space.MAT, Space.BIAS): Pipe.MTE1,
    (Space.MAT, Space.SCALING): Pipe.FIX,
    (Space.ACC, Space.MAT): Pipe.FIX,
    (Space.VEC, Space.VEC): Pipe.V,
}

A3 = Arch("a3", _memories(192, 128, 1, 2), _COMMON_COPIES | {(Space.MAT, Space.GM): Pipe.MTE3})
A5 = Arch(
    "a5",
    _memories(248, 256, 4, 12),  # scaling: 4 for the fixpipe, and 4 for the MX scales of each side
    _COMMON_COPIES | {(Space.ACC, Space.VEC): Pipe.FIX, (Space.VEC, Space.MAT): Pipe.MTE3},
)
ARCHS = {"a2": A3, "a3": A3, "a2a3": A3, "a5": A5}
