"""The time of `--optimize`, proof included, on generated kernels of two sizes."""

import gc
import time

import ptopy

TILE, WINDOW = "!pto.tile_buf<vec, 16x64xf32>", "!pto.partition_tensor_view<16x64xf32>"
VIEW = "!pto.tensor_view<?x?xf32>"
OPS_IN_A_CHAIN = 5


def kernel(chains: int, in_loops: bool) -> str:
    """Chains from a load to a store, which all use the same two addresses."""
    lines = ["func.func @kernel(%in: !pto.ptr<f32>, %out: !pto.ptr<f32>, %n: index) {"]
    lines += [f"%c{number} = arith.constant {number} : index" for number in (0, 1, 16, 64)]
    lines += ["%low = arith.constant 0 : i64", "%high = arith.constant 4096 : i64"]
    for name in ("in", "out"):
        shape = "shape = [%n, %c64], strides = [%c64, %c1]"
        lines.append(f"%all_{name} = pto.make_tensor_view %{name}, {shape} : {VIEW}")
    for chain in range(chains):
        x, y, row = f"%x{chain}", f"%y{chain}", f"%row{chain}"
        loop = f"scf.for {row} = %c0 to %n step %c16 {{"
        lines.append(loop if in_loops else f"{row} = arith.constant {16 * chain} : index")
        for name in ("in", "out"):
            place = f"offsets = [{row}, %c0], sizes = [%c16, %c64]"
            lines.append(f"%{name}{chain} = pto.partition_view %all_{name}, {place} : {VIEW} -> {WINDOW}")
        lines += [
            f"{x} = pto.alloc_tile addr = %low : {TILE}",
            f"{y} = pto.alloc_tile addr = %high : {TILE}",
            f"pto.tload ins(%in{chain} : {WINDOW}) outs({x} : {TILE})",
            f"pto.texp ins({x} : {TILE}) outs({y} : {TILE})",
            f"pto.tadd ins({x}, {y} : {TILE}, {TILE}) outs({y} : {TILE})",
            f"pto.tneg ins({y} : {TILE}) outs({x} : {TILE})",
            f"pto.tstore ins({x} : {TILE}) outs(%out{chain} : {WINDOW})",
            "}" * in_loops,
        ]
    return "\n".join([*lines, "return", "}"])


def seconds(text: str) -> float:
    gc.collect()
    start = time.process_time()
    ptopy.compile(text, optimize=True)
    return time.process_time() - start


def main() -> None:
    gc.disable()  # as the commands do
    seconds(kernel(2, True))  # the imports
    for ops in (500, 5000):
        print(
            f"{ops:5} tile ops in a line {seconds(kernel(ops // OPS_IN_A_CHAIN, False)):6.1f} s", flush=True
        )
    for loops in (20, 200):
        print(f"{loops:5} loops in a row     {seconds(kernel(loops, True)):6.1f} s", flush=True)


if __name__ == "__main__":
    main()
