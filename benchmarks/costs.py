"""Prints the cost model's figure beside each published one. docs/costs.md gives the method.

    python benchmarks/costs.py [PTO_ISA_CHECKOUT]

The two tables of fitted curves are read from the checkout, and are left out without one.
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

from xdsl.dialects.builtin import f32
from xdsl.ir import Block

from ptopy.analysis.op_costs import static_cost
from ptopy.dialects.pto import PTO
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.utils.fields import FIELDS
from ptopy.target import A3, A5, DTYPES, Space
from ptopy.target.costs import copy_cost, product_cost
from ptopy.target.vector_costs import Extent, Family, Step, trip_cost, vector_cost

GM, VEC, MAT, LEFT, RIGHT, ACC = Space.GM, Space.VEC, Space.MAT, Space.LEFT, Space.RIGHT, Space.ACC
OPS = {cls.name: cls for cls in PTO.operations}
ROWS = (8, 64)  # at which each published curve is read
CYCLES_A_MICROSECOND = {A3: 1850, A5: 1650}  # the second is fitted to the products of the 6144 MX GEMM
CURVES = "include/pto/costmodel/{}/formula_costmodel/formula_params.csv"
SPELLINGS = {
    "fp32": "f32",
    "fp16": "f16",
    "bf16": "bf16",
    "int8": "i8",
    "hif8": "!pto.hif8",
    "fp8_e4m3": "f8E4M3",
    "fp8_e5m2": "f8E5M2",
    "fp4_e1m2": "!pto.f4E1M2x2",
    "fp4_e2m1": "!pto.f4E2M1x2",
}


class Figure(NamedTuple):
    work: str
    ours: float
    published: float
    is_held_out: bool = False

    @property
    def is_close(self):
        return abs(self.ours / self.published - 1) <= 0.25


def op_cycles(arch, name, dtype, rows, cols, *, gap=0, to=None, **more):
    """One op alone, from its issue to its result. No tile of an op here is larger than these."""

    def tile(dtype):
        valid = cols // 2 if dtype.startswith("!pto.f4") else cols
        return TileBufType(VEC, dtype, rows, valid + gap, valid_cols=valid)

    cls = OPS[f"pto.{name.lower()}"]
    types = {
        field.name: f32 if field.name in ("scalar", "slope") else tile(dtype)
        for field in FIELDS[cls].operands
        if field.least or field.name in ("indices", "srcs", "dsts")
    }
    types |= {"dst": tile(to)} if to else {}
    return sum(
        static_cost(cls(**dict(zip(types, Block(arg_types=types.values()).args, strict=True)), **more), arch)
    )


def a3_curves(checkout):
    """Every second line is held out."""
    with open(checkout / CURVES.format("a2a3")) as file:
        lines = list(csv.DictReader(file))
    for number, line in enumerate(lines):
        dtypes = ["f32", "f16"] if line["dtype"] == "any" else [SPELLINGS[line["dtype"]]]
        cols = 128 if line["cols"] == "*" else int(line["cols"])
        for dtype, rows in product(dtypes, ROWS):
            published = float(line["slope"]) * rows * cols + float(line["bias"])
            ours = op_cycles(A3, line["op"], dtype, rows, cols)
            yield Figure(f"{line['op']} {rows}x{cols}x{dtype}", ours, published, number % 2 == 1)


def a5_lanes(source, target, is_flat):
    """The elements that one trip of a published curve stands for (a5/vf_costmodel.hpp)."""
    if target == "fp32":
        return 256 if source.startswith("fp4") else 64
    if source == "fp32":
        return 64 if is_flat or target == "none" else 128
    return 128 if source in ("fp16", "bf16") else 256


def a5_curves(checkout):
    """Each curve counts once. Two lines that fall with size, and soon go below zero, are left out."""
    with open(checkout / CURVES.format("a5")) as file:
        keys = ("op", "src_dtype", "dst_dtype", "shape_path", "op_params", "param0", "param1", "param2")
        curves = dict.fromkeys(tuple(line[key] for key in keys) for line in csv.DictReader(file))
    for (op, source, target, path, form, *numbers), rows in product(curves, ROWS):
        (a, b, c), is_flat, types = map(float, numbers), path == "1D", {source, target}
        if a < 0:
            continue
        rows, cols = (rows - 1, 192) if form.endswith("odd") else (rows, 256)
        trips = cols // a5_lanes(source, target, is_flat)
        published = a * trips * rows + b if is_flat else (a * trips + b) * rows + c
        precision = {"precision_type": form} if form == "high_precision" else {}
        ours = op_cycles(
            A5,
            op,
            SPELLINGS[source],
            rows,
            cols,
            gap=0 if is_flat else 64,
            to=SPELLINGS.get(target),
            **precision,
        )
        is_twin = bool(types & {"bf16", "fp8_e5m2", "fp4_e2m1"}) and "fp4_e1m2" not in types
        is_held_out = op in ("TSUB", "TMUL", "TNEG", "TSQRT") or is_twin
        work = f"{op} {rows}x{cols} {source}{f' to {target}' * (target != 'none')} {path}"
        work += " precise" * bool(precision)
        yield Figure(work, ours, published, is_held_out)


def instructions():
    """Cycles for each repeat and for the op, measured on a 910B3."""
    measured = {
        "tadd": (2.11, 24),
        "tsub": (2.11, 24),
        "tmul": (2.3, 25),
        "tdiv": (4.03, 31),
        "tmax": (2.01, 23),
        "tand": (2.03, 20),
        "tmuls": (1, 26),
        "tmaxs": (1, 23),
        "trelu": (1, 23),
        "tlrelu": (1.03, 26),
        "texp": (2, 31),
        "tlog": (2, 33),
        "trsqrt": (1.07, 24),
        "tgather": (46.6, 0),
        "tmrgsort": (78 / 4, 20),  # a repeat of a merge is four of ours
    }
    for (name, (slope, fixed)), rows in product(measured.items(), ROWS):
        dtype = "i16" if name == "tand" else "f32"
        ours = op_cycles(A3, name, dtype, rows, 256 // DTYPES[dtype].size)
        yield Figure(f"{name}, {rows} repeats", ours, slope * rows + fixed)


def micro_ops():
    """Loops of micro-ops, priced by their ports, against the curves of the tile ops that they make."""
    load, store = Family.LOAD, Family.STORE
    loops = {
        "add": ([load, load, Family.BINARY, store], 1.247, 55.1),
        "min with a scalar": ([load, Family.SIMPLE, store], 1.059, 53.1),
        "exp": ([load, Family.SPECIAL, store], 1.967, 62.7),
        "sqrt and divide": ([load, Family.SPECIAL, Family.SPECIAL, store], 4.029, 75.6),
    }
    for (name, (families, slope, fixed)), trips in product(loops.items(), (32, 256)):
        body, head, tail = trip_cost(families)
        yield Figure(f"{name}, {trips} trips", head + trips * body + tail, slope * trips + fixed)


def bandwidths():
    """A peak in GiB/s, and the size that reaches half of it."""
    fits = {
        (GM, VEC): (247.16, 30643),
        (GM, MAT): (28.61, 1107),
        (VEC, GM): (28.19, 1755),
        (ACC, GM): (41.25, 29104),
    }
    for (route, (peak, half)), kib in product(fits.items(), (4, 64)):
        published = (half + 1024 * kib) / (peak * 2**30) * CYCLES_A_MICROSECOND[A3] * 1e6
        yield Figure(f"{route[0]} to {route[1]}, {kib} KiB", sum(copy_cost(A3, *route, kib, 1024)), published)


def cube_sweeps():
    for arch, target, rate in ((A3, LEFT, 129.7), (A3, RIGHT, 85.4), (A5, LEFT, 206.3), (A5, RIGHT, 223.8)):
        yield Figure(
            f"{arch} mat to {target}, 32 KiB", copy_cost(arch, MAT, target, 128, 256).body, 32768 / rate
        )
    for cols, odd_passes in ((32, 0), (80, 4), (256, 0)):
        published = 164 + 128 * (max(4.45, 4 * cols / 118) + 2.6 * odd_passes)
        yield Figure(f"A2/A3 out of acc, 128x{cols}", copy_cost(A3, ACC, GM, 128, 4 * cols).body, published)
    yield Figure("A2/A3 product, 64x64x64", product_cost(A3, 64, 64, 64, 2).body, 21 + 64)


def gemm_pipes(arch, cores, sizes, base, bits, steps, out_size, scale_steps=0):
    """The cycles of a core's products, moves, loads and stores. A load brings `steps` steps of K."""
    (m, k, n), (rows, depth, cols) = sizes, base
    tiles = m * n / (rows * cols) / cores
    line, products = depth * bits // 8, tiles * k / depth
    move = copy_cost(arch, MAT, LEFT, rows, line).body + copy_cost(arch, MAT, RIGHT, cols, line).body
    load = copy_cost(arch, GM, MAT, rows + cols, line * steps, cores).body / steps
    if scale_steps:
        move += sum(copy_cost(arch, MAT, Space.SCALING, each, depth // 32).body for each in (rows, cols))
        load += copy_cost(arch, GM, MAT, rows + cols, depth // 32 * scale_steps, cores).body / scale_steps
    multiply = product_cost(arch, rows, depth, cols, max(bits // 8, 1)).body
    store = copy_cost(arch, ACC, GM, rows, 4 * cols, cores, out_size / 4).body
    return {"M": products * multiply, "MTE1": products * move, "MTE2": products * load, "FIX": tiles * store}


def topk_pipes(rows, size):
    """A core sorts rows of 1024 values, two at a time. Each copy stands alone, and pays its latency."""
    steps = [Step.SORT, *3 * [Step.MERGE, Step.SIMPLE], Step.SIMPLE, *2 * [Step.GATHER_MASKED]]
    sort = sum(sum(vector_cost(A3, (step,), Extent(1, 8192, size))) for step in steps)
    load = sum(copy_cost(A3, GM, VEC, 2, 1024 * size, 48))
    store = sum(sum(copy_cost(A3, VEC, GM, 2, 1000 * each, 48)) for each in (size, 4))
    return {"V": rows / 48 * sort, "MTE2": rows / 96 * load, "MTE3": rows / 96 * store}


def kernels():
    """Each pipe's percent of the run, and the run in microseconds."""
    runs = [
        (f"GEMM {n}", A3, gemm_pipes(A3, 24, (n, n, n), (128, 64, 256), 16, 4, 4), *measured)
        for n, *measured in (
            (6144, (86.7, 68.1, 95.2, 3.1), 1506.0),
            (1536, (54.5, 42.2, 72.2, 7.7), 38.8),
            (3072, (79.0, 62.0, 90.9, 5.8), 206.7),
            (7680, (80.6, 63.0, 98.4, 2.4), 3168.0),
        )
    ]
    runs += [
        (f"MX FP8 GEMM {n}", A5, gemm_pipes(A5, 32, (n, n, n), (128, 128, 256), 8, 4, 2, 32), *measured)
        for n, *measured in (
            (6144, (91.6, 57.3, 98.2, 3.5), 602.0),
            (2048, (58.2, 35.1, 84.6, 7.3), 38.3),
            (4096, (87.7, 54.2, 96.3, 5.3), 187.9),
            (8192, (90.1, 56.2, 99.6, 2.6), 1474.9),
        )
    ]
    fp4 = gemm_pipes(A5, 32, (2048, 8192, 8192), (256, 256, 256), 4, 2, 2, 8)
    runs.append(("MX FP4 GEMM 2048x8192x8192", A5, fp4, (90.7, 88.1, 45.8, 4.6), 348.9))
    runs += [
        (f"top-k {rows} f{8 * size}", A3, topk_pipes(rows, size), *measured)
        for rows, size, *measured in (
            (4800, 4, (94.0, 11.7, 10.4), 324.106),
            (3456, 4, (91.5, 12.3, 10.5), 238.819),
            (2304, 4, (88.7, 12.4, 10.1), 161.375),
            (4800, 2, (93.7, 11.5, 9.6), 326.886),
        )
    ]
    for name, arch, pipes, percents, microseconds in runs:
        is_fitted = name in ("GEMM 6144", "MX FP8 GEMM 6144", "top-k 4800 f32")
        for (pipe, ours), percent in zip(pipes.items(), percents, strict=True):
            published = percent / 100 * microseconds * CYCLES_A_MICROSECOND[arch]
            yield Figure(f"{name}, {pipe}", ours, published, not is_fitted)


def sources(checkout: Path | None) -> dict[str, Iterator[Figure]]:
    curves = {
        f"pto-isa {CURVES.format(folder)}": read(checkout)
        for folder, read in (("a2a3", a3_curves), ("a5", a5_curves))
        if checkout
    }
    return curves | {
        "pto-isa include/pto/costmodel/a2a3/cce_costmodel/cce_costmodel_vector_compute.hpp": instructions(),
        "pto-isa include/pto/costmodel/a5/VfSim/params/": micro_ops(),
        "pto-isa include/pto/costmodel/arch_config.hpp": bandwidths(),
        "pypto include/pypto/backend/common/backend_handler.h, and its A5 counterpart": cube_sweeps(),
        "pto-isa kernels/manual/*/*/README.md": kernels(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", nargs="?", type=Path, help="of pto-isa")
    groups = defaultdict(list)
    for source, figures in sources(parser.parse_args().checkout).items():
        print(f"\n{source}\n{'work':<48}{'ours':>10}{'published':>11}{'ratio':>7}")
        for each in figures:
            ratio = each.ours / each.published
            marks = "  held out" * each.is_held_out + "  MISS" * (not each.is_close)
            print(f"{each.work:<48}{each.ours:10.0f}{each.published:11.0f}{ratio:7.2f}{marks}")
            groups[source].append(each)
    groups["all"] = [each for figures in groups.values() for each in figures]
    print(f"\nWithin 25%\n{'fitted':>12}{'held out':>12}")
    for source, figures in groups.items():
        halves = ([each.is_close for each in figures if each.is_held_out == side] for side in (False, True))
        print(*(f"{f'{sum(half)} of {len(half)}':>12}" for half in halves), f"  {source}", sep="")


if __name__ == "__main__":
    main()
