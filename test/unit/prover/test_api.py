"""Verdicts on small kernels that are safe, or faulty in one rare case."""

import json

import pytest
from paths import ROOT
from proof_mutants import outcomes

import ptopy
from ptopy.tools import main
from ptopy.tools.process import guarded


def kernel(body, parameters=""):
    constants = "\n".join(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 2, 3, 8, 32, 777, 3000))
    return f"""!t = !pto.tile_buf<vec, 1x8xf32>
!w = !pto.partition_tensor_view<1x8xf32>
!all = !pto.tensor_view<?x8xf32>
func.func @k(%p: !pto.ptr<f32>, %in: !w, %n: index{parameters}) {{
{constants}
%all = pto.make_tensor_view %p, shape = [%c3000, %c8], strides = [%c8, %c1] : !all
%x = pto.alloc_tile : !t
%y = pto.alloc_tile : !t
{body}
return
}}"""


def flag(verb, source="MTE2", target="V"):
    return f"pto.{verb}_flag[<PIPE_{source}>, <PIPE_{target}>, <EVENT_ID1>]\n"


def row(name, index):
    return f"%{name} = pto.partition_view %all, offsets = [{index}, %c0], sizes = [%c1, %c8] : !all -> !w\n"


def loop(body):
    return f"scf.for %i = %c0 to %n step %c1 {{\n{body}}}\n"


LOAD, USE = "pto.tload ins(%in : !w) outs(%x : !t)\n", "pto.tabs ins(%x : !t) outs(%y : !t)\n"
PAIR, DRAIN = flag("set") + flag("wait"), "pto.barrier <PIPE_ALL>\n"
STORE = "pto.tstore ins(%y : !t) outs(%to : !w)\n"
RARE = kernel(
    loop(f"{LOAD}%usual = arith.cmpi ne, %i, %c777 : index\nscf.if %usual {{\n{PAIR}}}\n{USE}{DRAIN}")
)


def ring(slots, ids):
    primes = "".join(f"pto.VERB_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID{n}>]\n" for n in range(ids))
    trip = f"""%slot = arith.remsi %i, %c{slots} : index
%id = arith.remsi %i, %c{ids} : index
%at = arith.muli %slot, %c32 : index
%address = arith.index_cast %at : index to i64
%z = pto.alloc_tile addr = %address : !t
pto.wait_flag_dyn[<PIPE_V>, <PIPE_MTE2>, %id]
pto.tload ins(%in : !w) outs(%z : !t)
{PAIR}pto.tabs ins(%z : !t) outs(%z : !t)
pto.set_flag_dyn[<PIPE_V>, <PIPE_MTE2>, %id]
"""
    return primes.replace("VERB", "set") + loop(trip) + primes.replace("VERB", "wait")


def guarded_by(predicate, body):
    return f"%{predicate} = arith.cmpi {predicate}, %n, %c777 : index\nscf.if %{predicate} {{\n{body}}}\n"


WHILE = """scf.while (%j = %c0) : (index) -> index {
%more = arith.cmpi slt, %j, %n : index
scf.condition(%more) %j : index
} do {
^bb0(%j: index):
BODY%next = arith.addi %j, %c2 : index
scf.yield %next : index
}"""
SWAP = f"""scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %y) -> (!t, !t) {{
pto.tload ins(%in : !w) outs(%a : !t)
pto.tabs ins(%OTHER : !t) outs(%OTHER : !t)
{DRAIN}scf.yield %b, %a : !t, !t
}}"""


@pytest.mark.parametrize(
    ("safe", "faulty"),
    [
        (ring(3, 3), ring(2, 3)),
        (
            loop(row("to", "%i") + STORE),
            loop("%half = arith.divsi %i, %c2 : index\n" + row("to", "%half") + STORE),
        ),
        (LOAD + PAIR + loop(DRAIN) + USE, LOAD + loop(PAIR) + USE),
        (
            guarded_by("sgt", flag("set")) + guarded_by("sle", flag("set")) + flag("wait"),
            guarded_by("sgt", flag("set")) + guarded_by("slt", flag("set")) + flag("wait"),
        ),
        (WHILE.replace("BODY", LOAD + PAIR + USE + DRAIN), WHILE.replace("BODY", LOAD + PAIR + USE)),
        (SWAP.replace("OTHER", "b"), SWAP.replace("OTHER", "a")),
        (PAIR, guarded_by("eq", flag("set"))),
        (PAIR, "pto.set_flag_dyn[<PIPE_V>, <PIPE_MTE2>, %n]\npto.wait_flag_dyn[<PIPE_V>, <PIPE_MTE2>, %n]"),
    ],
    ids="ring rows skipped-loop conditions while swap leftover id-range".split(),
)
def test_a_kernel_is_proved_and_its_faulty_twin_refuted(safe, faulty):
    assert [ptopy.prove(kernel(each)).verdict for each in (safe, faulty)] == ["proved", "refuted"]


def test_a_refutation_gives_inputs_that_the_checker_faults():
    (reason,) = ptopy.prove(RARE).reasons
    assert [place["op"] for place in reason.places] == ["pto.tabs", "pto.tload"]
    assert [each["trip"] for each in reason.trips] == [777]
    assert reason.inputs["%n"] > 777


def test_a_loaded_value_is_solved_for():
    body = f"""%v = pto.load_scalar %table[%c3] : !pto.ptr<i32> -> i32
%key = arith.constant 4242 : i32
%hit = arith.cmpi eq, %v, %key : i32
scf.if %hit {{
{LOAD}{USE}}}"""
    (reason,) = ptopy.prove(kernel(body, ", %table: !pto.ptr<i32>")).reasons
    assert reason.inputs["%table[3]"] == 4242


def test_an_assumption_narrows_the_inputs_and_is_listed():
    proof = ptopy.prove(RARE, assume="%n <= 777")
    assert (proof.verdict, proof.assumptions[0]) == ("proved", "%n <= 777")
    assert ptopy.prove(RARE, assume=["0 < n <= 778 and %n % 2 == 0"]).verdict == "refuted"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("%m < 3", "%m is no integer input"),
        ("%n <", "cannot read"),
        ("f(%n) < 1", "cannot read"),
        ("1 < %n < 1", "no input meets"),
    ],
)
def test_a_wrong_assumption_is_an_error(text, message):
    with pytest.raises(ptopy.CompileError, match=message):
        ptopy.prove(RARE, assume=text)


def test_code_that_cannot_be_seen_is_unknown():
    (reason,) = ptopy.prove("func.func private @g()\n" + kernel("func.call @g() : () -> ()")).reasons
    assert (reason.verdict, reason.places[0]["op"]) == ("unknown", "func.call")


MIXED = """!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!half = !pto.tile_buf<vec, 8x16xf32>
func.func @cube(%ring: !pto.ptr<f32>, %n: index, %m: index)
  attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  %none = arith.constant 0 : i32
  %slots = pto.import_reserved_buffer {name = "slots", peer_func = @vector} -> i32
  pto.aic_initialize_pipe {dir_mask = 1, slot_size = 1024}(gm_slot_buffer = %ring : !pto.ptr<f32>,
    c2v_consumer_buf = %slots : i32, v2c_consumer_buf = %none : i32)
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sums = pto.alloc_tile : !acc
  scf.for %i = %c0 to %n step %c1 {
    pto.tpush_to_aiv(%sums : !acc) {split = 1}
  }
  return
}
func.func @vector(%ring: !pto.ptr<f32>, %n: index, %m: index)
  attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %none = arith.constant 0 : i32
  %slots = pto.reserve_buffer {name = "slots", size = 8192,
    location = #pto.address_space<vec>, auto = true} -> i32
  pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024}(gm_slot_buffer = %ring : !pto.ptr<f32>,
    c2v_consumer_buf = %slots : i32, v2c_consumer_buf = %none : i32)
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %COUNT step %c1 {
    %part = pto.tpop_from_aic {split = 1} -> !half
    pto.tabs ins(%part : !half) outs(%part : !half)
    pto.tfree_from_aic {split = 1}
  }
  return
}"""


@pytest.mark.parametrize(("count", "between"), [("n", "proved"), ("m", "refuted")])
def test_what_holds_between_cores_has_its_own_verdict(count, between):
    ptopy.run_passes(module := ptopy.parse(MIXED.replace("COUNT", count)), "pto-lower")
    proof = ptopy.prove(module)
    assert (proof.verdict, proof.between_cores, proof.ok) == ("proved", between, between == "proved")


def handing_over(cube, vector):
    """The Cube core writes a row in each trip, and both Vector cores read it."""
    write = "%v = arith.constant 1.0 : f32\npto.store_scalar %v, %p[%c0] : !pto.ptr<f32>, f32\n"
    steps = {"W": write, "R": row("from", "%c0") + LOAD.replace("%in", "%from") + DRAIN}
    steps |= {"s": "pto.sync.set <PIPE_S>, 1\n", "w": "pto.sync.wait <PIPE_S>, 1\n"}
    steps |= {"f": "pto.sync.set <PIPE_MTE2>, 2\n", "g": "pto.sync.wait <PIPE_S>, 2\n"}
    cube, vector = ("".join(steps[each] for each in side) for side in (cube, vector))
    return kernel(loop(f"pto.section.cube {{\n{cube}}}\npto.section.vector {{\n{vector}}}\n"))


@pytest.mark.parametrize(
    ("cube", "vector", "verdict"),
    [
        ("Wsg", "wRf", "proved"),
        ("sWg", "wRf", "refuted"),
        ("Wsg", "wfR", "refuted"),
        ("Ws", "wR", "refuted"),
        ("gWs", "wRf", "refuted"),
        ("Wssg", "wRf", "refuted"),
    ],
)
def test_a_hand_over_through_gm_needs_a_flag_each_way(cube, vector, verdict):
    assert ptopy.prove(handing_over(cube, vector)).between_cores == verdict


def test_a_counter_that_can_run_ahead_is_not_proved():
    assert ptopy.prove(handing_over("s", "w")).between_cores != "proved"


def test_the_commands_succeed_only_on_a_proof(tmp_path, capsys):
    (path := tmp_path / "k.mlir").write_text(RARE)
    assert guarded(main.main, ["prove", str(path), "--json"]) == 1
    printed = json.loads(capsys.readouterr().out)
    assert (printed["version"], printed["verdict"], printed["between_cores"]["verdict"]) == (
        1,
        "refuted",
        "proved",
    )
    assert guarded(main.main, ["prove", str(path), "--assume", "%n < 9"]) == 0
    for name in ("matmul_relu", "traced_exp"):
        line = ["compile", str(ROOT / f"examples/{name}.mlir"), "--prove-sync", "-o", str(tmp_path / name)]
        assert guarded(main.main, line) == 1
        assert not (tmp_path / name).exists()
        assert guarded(main.main, [*line, "--enable-insert-sync"]) == 0


def test_nothing_that_the_checker_faults_is_proved():
    found = [(is_faulty, verdict) for seed in range(8) for is_faulty, verdict, _ in outcomes(seed, mutants=2)]
    assert (True, "proved") not in found
    assert {(True, "refuted"), (False, "proved")} <= set(found)
