"""Holds each mode of the judge, but for its timings, to its target: python .ci/guard.py JUDGE"""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

NO_HARDWARE_PATH = ("fixpipe_reuse", "tmov_acc_to_vec_mode_a5_emitc.2")

UNLIKE_THE_LIBRARY = ("mat2right_f16_16x16", "acc2vec_nz_f32_16x16")  # docs/vpto.md


class Mode(NamedTuple):
    every: int
    known_differences: tuple[str, ...] = ()  # docs/compatibility.md gives the reason for each
    ceilings: dict[str, float] = {}
    only: str = ""  # a part of each name


MODES = {
    "judge models": Mode(
        every=5,
        ceilings={"flags": 0.92, "barriers": 0.95, "cycles": 1.00, "worst_cycles": 1.05},
    ),
    "judge suite": Mode(
        every=8,
        known_differences=(
            *NO_HARDWARE_PATH,
            "div_tile_native",
            "easy_param_completion_emitc",
            "issue735_tci_pipe_s_sync",
            "mgather_mscatter_tile_native.2",
            "pipe_tile_native",
            "tci_i16_emitc",
            "tci_implicit_tmp_materialization",
            "tci_ui16_emitc",
            "tgather_compare_macro_sync_model",
            "tmp_contract_a5_non_same_shape",
            "tpow_int_no_tmp",
            "tpows_int_no_tmp",
            "implicit_tmp_optional_ops_materialization",
            "mx_noalias_plan_memory.2",
            "scalar_gm_tstore_sync",
            "tfillpad_plan_memory_inference",
            "tgather_maskpattern_matches_isa",
            "tmatmul_mx_low_precision_variants",
            "tsort32_dynamic_width_implicit_tmp",
        ),
    ),
    "judge roundtrip": Mode(every=12, known_differences=NO_HARDWARE_PATH),
    "judge cases": Mode(every=1),
    "judge numeric": Mode(every=1),
    "judge verdicts": Mode(every=1),
    "judge prove": Mode(every=40),
    "judge optimize": Mode(
        every=12,
        known_differences=("scatter_softmax_pool",),  # docs/optimizer.md
        ceilings={"cycles": 0.87, "worst_cycles": 1.01, "size": 1.5},
    ),
    "judge numeric '--through=--optimize --emit-pto-ir'": Mode(every=8),
    "judge numeric '--through=--pto-backend=vpto --emit-vpto'": Mode(every=8, only="A5"),
    "vpto numeric": Mode(every=12, known_differences=UNLIKE_THE_LIBRARY),
    "vpto compiled": Mode(every=16, known_differences=UNLIKE_THE_LIBRARY),
    "vpto llvm": Mode(every=8),
    "vpto trace": Mode(every=12),
}


def misses(judge: str, name: str, mode: Mode) -> list[str]:
    program, *arguments = shlex.split(name)
    left_out = "".join(f"(?!.*{re.escape(each)})" for each in mode.known_differences)
    command = [Path(judge).with_name(program), *arguments, "--every", str(mode.every)]
    command += ["-k", f"^{left_out}.*{mode.only}"]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    print(done.stdout, end="", flush=True)
    if done.returncode:
        return [f"{name}: not every item passes"]
    figures = dict(re.findall(r"(\w+)=([\d.]+)", done.stdout.splitlines()[-1]))
    return [
        f"{name}: {figure} is {figures[figure]}, above {ceiling}"
        for figure, ceiling in mode.ceilings.items()
        if float(figures[figure]) > ceiling
    ]


if __name__ == "__main__":
    missed = [miss for name, mode in MODES.items() for miss in misses(sys.argv[1], name, mode)]
    sys.exit("\n".join(missed) or None)
