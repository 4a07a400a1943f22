"""Cube and Vector cores together: FIFOs, cross-core flags and blocks."""

import numpy as np
import pytest
from sim_kernels import fifo_kernel, sections

import ptopy
from ptopy.diagnostics import Source
from ptopy.driver.compiler import compile_to_ir
from ptopy.passes.base import PassContext
from ptopy.passes.options import Options
from ptopy.sim import check, run
from ptopy.sim.checker.explorer import Explorer, Trial
from ptopy.sim.events import Observer
from ptopy.sim.program import Program
from ptopy.sim.runner import choose_launch, execute

ARCHS = pytest.mark.parametrize("arch", ["a3", "a5"])

PUBLISH = "pto.store_scalar %x, %p[%c0] : !pto.ptr<i32>, i32"
CONSUME = "%y = pto.load_scalar %p[%c0] : !pto.ptr<i32> -> i32"
SET, WAIT = "barrier ALL; pto.sync.set <PIPE_FIX>, 3", "pto.sync.wait <PIPE_MTE2>, 3"
SYNCALL = "pto.syncall() mode = #pto.sync_all_mode<hard>, core_type = #pto.sync_core_type<mix>"


def operands():
    generator = np.random.default_rng(0)
    a, b = (generator.integers(-4, 4, (rows, 16)).astype(np.float16) for rows in (9 * 16, 16))
    return a, b, np.zeros(a.shape, np.float32), np.zeros(8 * 256, np.float32)


def lowered(text):
    return compile_to_ir(Source(text), PassContext(Options(level=2)), "--emit-pto-ir")


def errors(text, **options):
    return sorted({each.kind for each in check(text, **options).errors})


@ARCHS
@pytest.mark.parametrize("stage", [str, lowered])
@pytest.mark.parametrize("options", [{}, {"slots": 1}, {"slots": 8}, {"split": 0}, {"children": True}])
def test_products_pass_through_a_fifo(arch, stage, options):
    a, b, out, ring = operands()
    text = stage(fifo_kernel(arch, **options))
    run(text, a, b, out, ring)
    assert (out == 2 * (a.astype(np.float32) @ b)).all()
    assert errors(text) == []


@ARCHS
def test_a_missing_push_hangs(arch):
    (hang,) = check(fifo_kernel(arch, pushes=8)).errors
    assert hang.kind == "hang"
    assert "waits for entry 8 of the C2V FIFO 0, and cube has returned" in hang.message
    with pytest.raises(ptopy.CompileError, match="hangs"):
        run(fifo_kernel(arch, pushes=8), *operands())


@ARCHS
@pytest.mark.parametrize(
    ("options", "found"),
    [
        ({"pops": 8}, ["fifo-misuse"]),
        ({"pops": 3, "slots": 8}, ["hang"]),  # three slots are free, but they come back four at a time
        ({"slots": 5}, ["fifo-overrun", "race"]),
        ({"frees": 2}, ["fifo-misuse"]),
    ],
)
def test_a_misused_fifo(arch, options, found):
    assert errors(fifo_kernel(arch, **options)) == found


def test_only_a5_needs_the_free():
    assert errors(fifo_kernel("a3", frees=0)) == []
    assert errors(fifo_kernel("a5", frees=0)) == ["hang"]


def test_a_slot_that_is_freed_before_its_last_read_races():
    free, add = "pto.tfree_from_aic {split = 1}", "pto.tadd"
    assert errors(fifo_kernel("a5", frees=0).replace(add, f"{free}\n{add}")) == ["race"]


def test_one_end_can_be_checked_but_not_run_alone():
    assert errors(fifo_kernel("a3"), functions="doubles") == []
    with pytest.raises(ptopy.CompileError, match="whose producer is not running"):
        run(fifo_kernel("a3"), *operands(), functions="doubles")


@pytest.mark.parametrize(
    ("cube", "vector", "found"),
    [
        (PUBLISH, CONSUME, ["race"]),
        (f"{PUBLISH}; {SET}", f"{WAIT}; {CONSUME}", []),
        (f"{SET}; {PUBLISH}", f"{WAIT}; {CONSUME}", ["race"]),
        (f"{PUBLISH}; {SYNCALL}", f"{SYNCALL}; {CONSUME}", []),
        (SYNCALL, "barrier V", ["hang"]),
        (SET, "barrier V", ["leftover-flag"]),
        (f"for %i %c77; {SET}; }}", f"for %i %c77; {WAIT}; }}", ["counter-overflow"]),
        ("barrier M", PUBLISH.replace("%c0", "%lane"), []),
    ],
)
def test_cross_core_flags(cube, vector, found):
    assert errors(sections(cube, vector)) == found


def test_a_hang_names_each_wait_of_its_cycle():
    (hang,) = check(sections(f"{WAIT}; {SET}", f"{WAIT}; {SET.replace('FIX', 'MTE3')}")).errors
    assert [step["core"] for step in hang.details["cycle"]] == ["cube", "vector0", "vector1"]


def test_a5_signals_each_vector_core_on_its_own():
    first, wait = "pto.set_intra_block <PIPE_FIX>, 2", "pto.wait_intra_block <PIPE_V>, 2"
    assert errors(sections(first, wait, "a5")) == ["hang"]
    assert errors(sections(f"{first}; {first.replace('2', '18')}", wait, "a5")) == []


def test_blocks_run_apart_and_can_race():
    text = """func.func @kernel(%p: !pto.ptr<i64>, %step: index) {
      %block = pto.get_block_idx
      %i = arith.index_cast %block : i64 to index
      %at = arith.muli %i, %step : index
      pto.store_scalar %block, %p[%at] : !pto.ptr<i64>, i64
      return
    }"""
    numbers = np.full(4, -1)
    run(text, numbers, 1, blocks=3)
    assert numbers.tolist() == [0, 1, 2, -1]
    assert errors(text, blocks=2, inputs={"step": 1}) == []
    assert errors(text, blocks=2) == ["race"]


class Recorder(Observer):
    def __init__(self):
        self.accesses, self.waits = [], []

    def work(self, event):
        spans = [
            [(at.low, at.high, at.pattern.size) for at in group] for group in (event.reads, event.writes)
        ]
        self.accesses.append((event.core.name, event.pipe, event.op, spans))

    def wait(self, event):
        self.waits += [(signal.op.name, event.op.name) for signal in event.signals]


@ARCHS
def test_the_checker_sees_the_accesses_of_a_real_run(arch):
    """It remembers what an op touched instead of executing it again."""
    program, real, dry = Program(fifo_kernel(arch)), Recorder(), Recorder()
    launch = choose_launch(program, None, 1)
    execute(program, launch, operands(), [real])
    Explorer(program, launch, {}, [dry]).attempt(Trial(0), 10_000, shorten=False)
    assert dry.accesses == real.accesses
    assert real.waits.count(("pto.tpush_to_aiv", "pto.tpop_from_aic")) == 2 * 9


def test_a_call_reaches_another_child_of_a_container():
    text = """module {
      module {
        func.func private @put(!pto.ptr<i32>, i32)
        func.func @kernel(%p: !pto.ptr<i32>, %x: i32) {
          func.call @put(%p, %x) : (!pto.ptr<i32>, i32) -> ()
          return
        }
      }
      module {
        func.func @put(%p: !pto.ptr<i32>, %x: i32EXTRA) {
          %c0 = arith.constant 0 : index
          pto.store_scalar %x, %p[%c0] : !pto.ptr<i32>, i32
          return
        }
      }
    }"""
    cell = np.zeros(1, np.int32)
    run(text.replace("EXTRA", ""), cell, 7)
    assert cell[0] == 7
    with pytest.raises(ptopy.CompileError, match="calls @put, whose definition has the type"):
        run(text.replace("EXTRA", ", %y: i32"), cell, 7)


def kinds(text):
    return sorted({each.kind for each in check(text).findings})


FLUSH = "pto.cmo.cacheinvalid all #pto.address_space<gm>"


@pytest.mark.parametrize(
    ("cube", "vector", "found"),
    [
        (f"{PUBLISH}; {SET}", f"{WAIT}; {CONSUME}", ["stale-load"]),
        (f"{PUBLISH}; {FLUSH}; {SET}", f"{WAIT}; {CONSUME}", []),
        (
            f"{PUBLISH}; {FLUSH}; {SET}",
            f"{CONSUME.replace('%y', '%z').replace('%c0', '%c1')}; {WAIT}; {CONSUME}",
            ["stale-load"],
        ),
        ("barrier M", PUBLISH.replace("%c0", "%lane"), ["lost-store"]),
    ],
)
def test_each_core_has_its_own_scalar_cache(cube, vector, found):
    assert kinds(sections(cube, vector)) == found


def test_a_hard_syncall_uses_flags_of_its_own():
    raised, taken = SET.replace("3", "13"), WAIT.replace("3", "13")
    assert kinds(sections(f"{raised}; {SYNCALL}", f"{SYNCALL}; {taken}")) == ["library-flag"]


@ARCHS
def test_a_fifo_ends_with_each_call_of_its_function(arch):
    types = "!pto.ptr<f16>, !pto.ptr<f16>, !pto.ptr<f32>, !pto.ptr<f32>"
    calls = f"""func.call @products(%a, %b, %out, %ring) : ({types}) -> ()
      func.call @doubles(%a, %b, %out, %ring, %lane) : ({types}, index) -> ()"""
    entry = f"""func.func @twice(%a: !pto.ptr<f16>, %b: !pto.ptr<f16>, %out: !pto.ptr<f32>,
        %ring: !pto.ptr<f32>) {{
      %index = pto.get_subblock_idx
      %lane = arith.index_cast %index : i64 to index
      {calls}
      {calls}
      return
    }}"""
    text = fifo_kernel(arch, pushes=8, pops=8).replace("func.func", f"{entry}\nfunc.func", 1)
    assert errors(text) == []
