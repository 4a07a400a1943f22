"""The quick ways to a tile's elements agree with the index of each element."""

from itertools import product

import numpy as np
import pytest

from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.sim.dtypes import numpy_dtype
from ptopy.sim.storage import Elements
from ptopy.sim.values import Memory, Tile
from ptopy.target import Space

ORDERS = ("row_major", "col_major")
WINDOWS = [(0, 0, 64, 64), (32, 32, 32, 32), (0, 32, 64, 32), (0, 0, 33, 64), (3, 5, 32, 32)]


@pytest.mark.parametrize("dtype", ["i8", "i16", "i32"])
def test_each_way_touches_the_bytes_that_indexing_does(dtype):
    random, element = np.random.default_rng(0), numpy_dtype(dtype)
    for blayout, slayout, window in product(ORDERS, (*ORDERS, "none_box"), WINDOWS):
        memory = Memory("mat", Space.MAT, 1 << 15).allocate()
        type_ = TileBufType(Space.MAT, dtype, 64, 64, blayout=blayout, slayout=slayout)
        tile = Tile(type_, memory, 512, (64, 64)).window(*window)
        data, marks = memory.data.copy(), memory.unwritten.copy()
        (wanted, index), (wanted_marks, _) = tile.elements(data, element), tile.elements(marks, element)
        elements, content = Elements(tile, tile.written), random.integers(1, 50, tile.shape).astype(element)
        assert elements.has_unwritten()

        elements.put(3)
        elements.add(content)
        wanted[index], wanted_marks[index] = content + 3, 0
        assert np.array_equal(memory.data, data) and np.array_equal(memory.unwritten, marks)
        assert np.array_equal(elements.fetch(), content + 3) and not elements.has_unwritten()

        elements.spoil(0xFF)
        wanted[index] = -1
        assert np.array_equal(memory.data, data) and memory.unwritten.all()
