"""What stands for the contents of memory in the checker, which has no data."""

import numpy as np

from ptopy.sim.dtypes import Array

_PAGE = 1024  # bytes


class Shadow:
    """The bytes that the threads of one launch have stored to a memory. It takes room only for those."""

    def __init__(self) -> None:
        self._pages: dict[int, int] = {}
        self._bytes = np.full(_PAGE, -1, np.int16)  # -1 where nothing was stored; the first page stays so

    def load(self, places: Array) -> Array:
        return np.asarray(self._bytes[self._index(places, adds=False)])

    def store(self, places: Array, content: Array) -> None:
        index = self._index(places, adds=True)
        if (wanted := (len(self._pages) + 1) * _PAGE) > len(self._bytes):
            self._bytes = np.concatenate([self._bytes, np.full(wanted, -1, np.int16)])
        self._bytes[index] = content

    def _index(self, places: Array, adds: bool) -> Array:
        numbers, which = np.unique(places // _PAGE, return_inverse=True)
        pages = self._pages
        slots = [pages.setdefault(n, len(pages) + 1) if adds else pages.get(n, 0) for n in numbers.tolist()]
        return np.asarray(np.array(slots)[which].reshape(places.shape) * _PAGE + places % _PAGE)


def made_up(offsets: Array, guess: int, dtype: np.dtype) -> Array:
    """A number for each byte offset. About half are `guess`, and the rest lie from 0 up to it.

    Floats also take either sign.
    """
    mixed = (offsets.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = ((mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9) >> np.uint64(33)).astype(
        np.int64
    )
    numbers = np.where(mixed & 1, guess, (mixed >> 2) % (abs(guess) + 1))
    return (numbers if dtype.kind in "iub" else np.where(mixed & 2, -numbers, numbers)).astype(dtype)
