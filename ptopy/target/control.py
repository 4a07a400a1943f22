"""The fields of A5's control register that steer stores and conversions."""

from typing import NamedTuple


class ControlField(NamedTuple):
    """`width` bits of the register from bit `low`, and the name of each of their values."""

    low: int
    width: int
    choices: tuple[str, ...]

    @property
    def mask(self) -> int:
        return (1 << self.width) - 1 << self.low

    def bits(self, choice: str) -> int:
        return self.choices.index(choice) << self.low

    def choice(self, word: int) -> str | None:
        """None for a value that has no meaning."""
        number = (word & self.mask) >> self.low
        return self.choices[number] if number < len(self.choices) else None


ATOMIC_TYPE = ControlField(6, 3, ("none", "f32", "f16", "i16", "i32", "i8", "bf16"))
ATOMIC_KIND = ControlField(9, 2, ("add", "max", "min"))
# Whether `vcvt` saturates as its `sat` says, or as bit 59 does (a5/TCvt.hpp).
SATURATION = ControlField(59, 2, ("own", "own", "SAT", "NOSAT"))
