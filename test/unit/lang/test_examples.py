"""Each Python example matches NumPy, has no race, and builds and runs on the real library.

An example's `main` asserts against NumPy, so these tests only choose the shapes and what a call does.
"""

import importlib
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from library_simulator import run_on_library
from paths import EXAMPLES
from real_headers import needs_headers

import ptopy
import ptopy.lang as pto
from ptopy.lang.kernel import Kernel

pytestmark = pytest.mark.filterwarnings("error")

# Beside these, each runs with its defaults, which have tails.
SHAPES = {
    "grids": [{"rows": 1, "cols": 1}, {"rows": 128, "cols": 256}, {"rows": 130, "cols": 257}],
    "core_grid": [{"n": 5}, {"n": 1024}, {"n": 513}],
    "matmul": [{"m": 128, "k": 256, "n": 256}, {"m": 1, "k": 1, "n": 1}, {"m": 17, "k": 65, "n": 129}],
    "rms_norm": [{"tokens": 1, "width": 1}, {"tokens": 16, "width": 1024}],
    "rope": [{"tokens": 1, "heads": 1, "dim": 2}, {"tokens": 16, "heads": 3, "dim": 40}],
    "quantized_matmul": [{"tokens": 1, "k": 1, "n": 1}, {"tokens": 128, "k": 256, "n": 128}],
    "mixture_of_experts": [
        {"tokens": 1, "dim": 16, "experts": 2, "top": 1, "capacity": 1},
        {"tokens": 16, "experts": 40, "top": 4, "capacity": 3},
    ],
    "flash_attention": [{"heads": 1, "length": 1, "dim": 16}, {"heads": 1, "length": 384, "dim": 128}],
    "flash_attention_tuned": [
        {"queries": 64, "keys": 1024, "dim": 128},
        {"queries": 33, "keys": 300, "stages": 4, "interval": 2},
        {"queries": 150, "keys": 150, "stages": 2, "causal": True},
        {"heads": 2, "queries": 5, "keys": 200, "dim": 32, "stages": 3, "buffers": 1},
    ],
    "paged_attention": [
        {"lengths": (256,), "heads": 1, "queries": 64, "page_size": 128, "window": None},
        {
            "lengths": (1, 97, 48),
            "heads": 2,
            "groups": 2,
            "queries": 1,
            "page_size": 48,
            "dim": 32,
            "window": 1,
        },
    ],
    "lightning_indexer": [
        {"batch": 1, "queries": 8, "keys": 512, "top": 128},
        {"batch": 1, "queries": 1, "heads": 5, "keys": 20, "dim": 24, "top": 20},
    ],
    "flash_attention_fifos": [{"queries": 64, "keys": 1792}, {"queries": 3, "keys": 70, "dim": 32}],
}

# What the examples use of the ops that PTOAS has. An op of ptopy's own would keep it from reading them.
PTOAS_OPS = """addptr aic_initialize_pipe aiv_initialize_pipe alloc_multi_tile alloc_tile bitcast
get_block_idx get_subblock_idx import_reserved_buffer load_scalar make_tensor_view multi_tile_get
partition_view reserve_buffer set_ffts subview sync.set sync.wait tadd tadds tand tands tci tcmp tcmps
tcolexpand tcolexpandadd tcolexpandmul tcolexpandsub tcolsum tcvt tdivs texp texpands tfillpad tfree_from_aic
tfree_from_aiv tgather tload tmatmul tmatmul.acc tmax tmaxs tmins tmov tmrgsort tmul tmuls tpop_from_aic
tpop_from_aiv tpush_to_aic tpush_to_aiv treshape trowexpand trowexpanddiv trowexpandmul trowexpandsub trowmax
trowsum trsqrt tsel tsort32 tstore tsub tsubs ttrans""".split()


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)


def run_main(name, shape, monkeypatch, launch):
    """`launch(kernel, arguments, keywords, simulate)` takes the place of each call from the host.

    The optimiser takes seconds, so the tests below that are about it turn it on themselves.
    """
    call, launched = Kernel.__call__, []

    def intercept(kernel, /, *arguments, **keywords):
        monkeypatch.setattr(Kernel, "__call__", call)
        launched.append(kernel := Kernel(kernel._definition))
        result = launch(kernel, arguments, keywords, lambda: call(kernel, *arguments, **keywords))
        monkeypatch.setattr(Kernel, "__call__", intercept)
        return result

    monkeypatch.setattr(Kernel, "__call__", intercept)
    importlib.import_module(name).main(**shape)
    assert launched


def test_every_example_is_listed():
    with_kernels = {path.stem for path in EXAMPLES.glob("*.py") if "@pto.jit" in path.read_text()}
    in_registers = {"row_scale", "flash_attention_fused"}  # these have no C++: see test_registers.py
    assert with_kernels == set(SHAPES) | in_registers | {"thread_grids"}  # nor has this: see test_threads.py


@pytest.mark.parametrize(
    ("name", "shape"),
    [(name, shape) for name, shapes in SHAPES.items() for shape in ({}, *shapes)],
    ids=lambda each: each if isinstance(each, str) else "-".join(map(str, each.values())),
)
def test_matches_numpy_and_has_no_race(name, shape, monkeypatch):
    def launch(kernel, arguments, keywords, simulate):
        findings = kernel.check(*arguments, **keywords).findings  # the lengths given may leave no tail
        assert [str(each) for each in findings if each.kind != "unreached"] == []
        return simulate()

    run_main(name, shape, monkeypatch, launch)


@pytest.mark.parametrize("name", SHAPES)
def test_is_proved(name, monkeypatch):
    def launch(kernel, arguments, keywords, simulate):
        proof = kernel.prove(*arguments, **keywords)
        assert (proof.verdict, proof.between_cores) == ("proved", "proved")
        return simulate()

    run_main(name, {}, monkeypatch, launch)


@pytest.mark.parametrize("name", SHAPES)
def test_printed_ir_is_plain_pto_with_python_lines(name, monkeypatch):
    def launch(kernel, arguments, keywords, simulate):
        text = kernel.mlir(*arguments, **keywords)
        ops = list(ptopy.parse(text).walk())
        assert {op.name[4:] for op in ops if op.name.startswith("pto.")} <= set(PTOAS_OPS)
        assert all(Path(op.location.filename.data).parent == EXAMPLES for op in ops if op.name != "scf.yield")
        assert f"void {kernel.__name__}(" in ptopy.compile(text)
        return simulate()

    run_main(name, {}, monkeypatch, launch)


@needs_headers
@pytest.mark.parametrize("name", SHAPES)
def test_matches_numpy_on_the_library_simulator(name, monkeypatch, tmp_path):
    def launch(kernel, arguments, keywords, simulate):
        return run_on_library(kernel, arguments, keywords, tmp_path)

    run_main(name, {}, monkeypatch, launch)


def test_runs_as_a_script(tmp_path):
    environment = os.environ | {"PYTHONPATH": str(EXAMPLES.parent)}
    command = [sys.executable, EXAMPLES / "paged_attention.py"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("matches NumPy\n", "")


def test_flash_attention_is_short_and_has_no_plumbing():
    text = (EXAMPLES / "flash_attention.py").read_text()
    assert len(text.splitlines()) < 40
    assert not re.search(r"pto\.(ring|fifo|flag|lane|workspace)", text)


@pytest.mark.parametrize("target", ["a3", "a5"])
def test_optimised_flash_attention_is_right_and_keeps_up_with_the_tuned_one(target):
    """On A3 it does only if the optimised code is proved between the cores, for every length."""
    from flash_attention import assert_attention, flash_attention, random_halves
    from flash_attention_tuned import flash_attention_tuned

    q, k, v = random_halves(*3 * [(1, 500, 128)])
    optimised = pto.jit(target=target, optimize=True)(flash_attention.__wrapped__)
    cycles = optimised.profile(q, k, v, out := np.empty_like(q)).cycles
    assert_attention(out, q, k, v, np.tri(500, dtype=bool))
    tuned = pto.jit(target=target)(flash_attention_tuned.__wrapped__)
    assert cycles <= 1.2 * tuned.profile(q[None], k[None], v[None], causal=True).cycles


def test_tuning_takes_a_third_off_the_modelled_cycles():
    from flash_attention_tuned import flash_attention_tuned, random_halves

    q, k, v = random_halves((1, 1, 64, 128), *2 * [(1, 1, 1024, 128)])
    plain = flash_attention_tuned.profile(q, k, v, buffers=1, stages=1)
    assert plain.cycles >= 1.5 * flash_attention_tuned.profile(q, k, v).cycles


def test_small_tiles_lose_to_their_waves():
    from matmul import matmul

    a, b = np.zeros((1024, 256), np.float16), np.zeros((256, 1024), np.float16)
    small, large = (matmul.profile(a, b, size=size).cycles for size in (16, 128))
    assert small > 10 * large
    assert matmul.profile(a, b, cores=1).cycles > 10 * large


def test_the_fifo_example_is_a_container_of_three_modules():
    from flash_attention_fifos import flash_attention_fifos

    text = flash_attention_fifos.mlir(queries=64, keys=640, dim=64)
    assert len(re.findall(r'module attributes \{pto.backend = "emitc"\}', text)) == 3
    assert text.count("aic_initialize_pipe") == 3
    assert "sync.set" not in text
