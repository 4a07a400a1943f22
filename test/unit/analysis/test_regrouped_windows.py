"""A window whose type drops or merges axes still has the extents and strides of its source."""

import numpy as np
import pytest

import ptopy
from ptopy import sim


def kernel(sizes):
    constants = "".join(f"%c{n} = arith.constant {n} : index\n" for n in (0, 1, 2, 4, 8, 16, 128))
    window, tile = "!pto.partition_tensor_view<4x8xf32>", "!pto.tile_buf<vec, 4x8xf32>"
    whole, flat = "!pto.tensor_view<?x?x?xf32>", "!pto.tensor_view<?x?xf32>"
    return f"""func.func @copy(%from: !pto.ptr<f32>, %to: !pto.ptr<f32>) attributes {{pto.entry}} {{
      {constants}
      %a = pto.make_tensor_view %from, shape = [%c8, %c8, %c16], strides = [%c128, %c16, %c1] : {whole}
      %b = pto.make_tensor_view %to, shape = [%c4, %c8], strides = [%c8, %c1] : {flat}
      %in = pto.partition_view %a, offsets = [%c1, %c2, %c8], sizes = [%c{sizes[0]}, %c{sizes[1]}, %c8]
        : {whole} -> {window}
      %out = pto.partition_view %b, offsets = [%c0, %c0], sizes = [%c4, %c8] : {flat} -> {window}
      %tile = pto.alloc_tile : {tile}
      pto.tload ins(%in : {window}) outs(%tile : {tile})
      pto.tstore ins(%tile : {tile}) outs(%out : {window})
      return
    }}"""


@pytest.mark.parametrize(("planes", "rows"), [(1, 4), (4, 1), (2, 2)])
def test_the_window_is_copied_row_by_row(planes, rows):
    source, target = np.arange(1024, dtype=np.float32).reshape(8, 8, 16), np.zeros((4, 8), np.float32)
    text = kernel((planes, rows))
    sim.run(text, source, target)
    assert (target == source[1 : 1 + planes, 2 : 2 + rows, 8:].reshape(4, 8)).all()
    outer = planes * 128
    spelled = f"pto::Shape<1, 1, {planes}, {rows}, 8>, pto::Stride<{outer}, {outer}, 128, 16, 1>"
    assert spelled in ptopy.compile(text)
