"""A loop that loads ahead into rings of slots runs at the pace of its busiest pipe."""

import numpy as np
import pytest

import ptopy

TRIPS = 120


def read_ahead(slots, inputs="x"):
    """Each trip loads the blocks of a later one, and stores the exponential of its own sum."""
    window = "sizes = [%c16, %c256] : !whole -> !part"
    numbers = sorted({*range(slots + 1), 16, 256, TRIPS, 16 * (TRIPS + slots)})

    def picked(name, block):
        return f"%{name}_{block} = pto.multi_tile_get %{name}_ring[%slot_{block}] : !ring -> !tile"

    def placed(block):
        return [
            f"%slot_{block} = arith.remui %{block}, %c{slots} : index",
            f"%row_{block} = arith.muli %{block}, %c16 : index",
        ]

    def loads(block):
        lines = placed(block)
        for name in inputs:
            lines += [
                picked(name, block),
                f"%{name}_at_{block} = pto.partition_view %{name}s, offsets = [%row_{block}, %c0], {window}",
                f"pto.tload ins(%{name}_at_{block} : !part) outs(%{name}_{block} : !tile)",
            ]
        return lines

    names = [*inputs, "out"]
    whole = f"shape = [%c{numbers[-1]}, %c256], strides = [%c256, %c1] : !whole"
    return "\n".join(
        [
            "!tile = !pto.tile_buf<vec, 16x256xf32>",
            f"!ring = !pto.multi_tile_buf<!tile, count={slots}>",
            "!whole = !pto.tensor_view<?x256xf32>",
            "!part = !pto.partition_tensor_view<16x256xf32>",
            f"func.func @k({', '.join(f'%{name}: !pto.ptr<f32>' for name in names)}) {{",
            *(f"%c{number} = arith.constant {number} : index" for number in numbers),
            *(f"%{name}s = pto.make_tensor_view %{name}, {whole}" for name in names),
            *(f"%{name}_ring = pto.alloc_multi_tile : !ring" for name in names),
            *(line for block in range(slots - 1) for line in loads(f"c{block}")),
            f"scf.for %i = %c0 to %c{TRIPS} step %c1 {{",
            f"%ahead = arith.addi %i, %c{slots - 1} : index",
            *loads("ahead"),
            *placed("i"),
            *(picked(name, "i") for name in names),
            f"pto.tadd ins(%x_i, %{inputs[-1]}_i : !tile, !tile) outs(%out_i : !tile)",
            "pto.texp ins(%out_i : !tile) outs(%out_i : !tile)",
            f"%to = pto.partition_view %outs, offsets = [%row_i, %c0], {window}",
            "pto.tstore ins(%out_i : !tile) outs(%to : !part)",
            "}\nreturn\n}\n",
        ]
    )


@pytest.mark.parametrize("arch", ["a3", "a5"])
@pytest.mark.parametrize(("slots", "inputs"), [(3, "x"), (3, "xy"), (4, "xy")])
def test_only_the_exit_drains_and_the_busiest_pipe_hardly_waits(arch, slots, inputs):
    text = read_ahead(slots, inputs)
    cpp = ptopy.compile(text, arch=arch)
    assert cpp.count("PIPE_ALL") == 1
    assert cpp.index("PIPE_ALL") > cpp.rindex("TSTORE")
    profile = ptopy.profile(text, *np.zeros((len(inputs) + 1, 1 << 19), np.float32), arch=arch)
    assert profile.cycles < 1.05 * max(profile.busy["vector"].values())


def test_rings_that_turn_together_are_one():
    one, two = (ptopy.compile(read_ahead(3, inputs)) for inputs in ("x", "xy"))
    assert two.count("set_flag") == one.count("set_flag")
