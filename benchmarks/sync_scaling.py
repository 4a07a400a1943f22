"""The time of pto-insert-sync for each op, on generated functions of growing size and several shapes."""

import gc
import random
import time

import ptopy
from ptopy.dialects.utils.traversal import walk
from ptopy.passes.base import PassContext
from ptopy.passes.manager import run_steps, steps_named

TILE, WINDOW = "!pto.tile_buf<vec, 1x8xf32>", "!pto.partition_tensor_view<1x8xf32>"
VIEW = "!pto.tensor_view<?x?xf32>"
INSTRUCTIONS = (200, 2_000, 20_000)
# The loops in a row, how deep each nests, and the instructions for each live tile.
SHAPES = {
    "straight line": (1, 0, 500),
    "many live tiles": (1, 0, 5),
    "one loop": (1, 1, 500),
    "200 loops": (200, 1, 500),
    "nested 50 deep": (1, 50, 500),
}


def function(instructions: int, loops: int, depth: int, per_tile: int) -> str:
    """Random loads, sums and stores. Every copy has a window of its own on one matrix."""
    choose, tiles = random.Random(0), max(instructions // per_tile, 20)
    lines = ["func.func @kernel(%matrix: !pto.ptr<f32>, %n: index) {"]
    lines += [f"%c{number} = arith.constant {number} : index" for number in (0, 1, 8)]
    lines.append(f"%all = pto.make_tensor_view %matrix, shape = [%n, %c8], strides = [%c8, %c1] : {VIEW}")
    for tile in range(tiles):
        lines.append(f"%at{tile} = arith.constant {tile * 32} : i64")
        lines.append(f"%t{tile} = pto.alloc_tile addr = %at{tile} : {TILE}")

    def instruction() -> None:
        tile, other, row = f"%t{choose.randrange(tiles)}", f"%t{choose.randrange(tiles)}", len(lines)
        if (kind := choose.randrange(3)) == 0:
            lines.append(f"pto.tadd ins({tile}, {other} : {TILE}, {TILE}) outs({tile} : {TILE})")
            return
        place = f"offsets = [%r{row}, %c0], sizes = [%c1, %c8]"
        lines.append(f"%r{row} = arith.constant {row} : index")
        lines.append(f"%w{row} = pto.partition_view %all, {place} : {VIEW} -> {WINDOW}")
        gm, local = f"(%w{row} : {WINDOW})", f"({tile} : {TILE})"
        lines.append(f"pto.tload ins{gm} outs{local}" if kind == 1 else f"pto.tstore ins{local} outs{gm}")

    for _ in range(loops):
        for level in range(max(depth, 1)):
            lines += [f"scf.for %i{level} = %c0 to %n step %c1 {{"] * (depth > 0)
            for _ in range(instructions // loops // max(depth, 1)):
                instruction()
        lines.append("}" * depth)
    return "\n".join([*lines, "return", "}"])


def main() -> None:
    steps = steps_named(["pto-insert-sync"])
    gc.disable()  # as the commands do
    for name, shape in SHAPES.items():
        cells = []
        for instructions in INSTRUCTIONS:
            module = ptopy.parse(function(instructions, *shape))
            ops, start = len(walk(module)), time.process_time()
            run_steps(steps, module, PassContext())
            cells.append(f"{ops:7} ops {(time.process_time() - start) / ops * 1e6:4.0f} µs")
            gc.collect()
        print(f"{name:16}", *cells, flush=True)


if __name__ == "__main__":
    main()
