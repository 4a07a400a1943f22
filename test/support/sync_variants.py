"""Random kernels that strain one part of auto-sync. `python sync_variants.py 20000` checks that many."""

import re
import sys
from contextlib import ExitStack
from unittest.mock import patch

from sync_kernels import PTR, SIGNATURE, VIEW, Kernel, tile_type

from ptopy.analysis import aliasing, dependence
from ptopy.dialects.utils.editing import erase
from ptopy.dialects.utils.traversal import walk
from ptopy.passes.base import PassContext
from ptopy.passes.manager import run_steps, steps_named
from ptopy.passes.sync import flow, placer
from ptopy.target import Pipe

VEC = tile_type("vec")
DYNAMIC = "!pto.tile_buf<vec, 16x16xf32, valid=?x?>"


class PastTheLimits(Kernel):
    """The limits that bound the work on large functions are so low that it goes beyond them."""

    limits = (
        (placer, "_LOOKBACK", 3),
        (placer, "_MOST_RINGS", 2),
        (placer, "_RING_EFFORT", 1),
        (flow, "_LARGE", 8),
        (dependence, "_MOST_BITS", 12),
        (dependence, "_EXACT_TESTS", 20),
        (aliasing, "_MOST_CHOICES", 2),
    )

    def synchronized(self):
        with ExitStack() as stack:
            for module, name, most in self.limits:
                if self.chance(0.5):
                    stack.enter_context(patch.object(module, name, self.random.randint(1, most)))
            return super().synchronized()


class HalfSynchronized(Kernel):
    """It comes with the rings, locks and barriers of an earlier run, but for those of some pipes."""

    def synchronized(self):
        module, remarks = super().synchronized()
        dropped = set(self.random.sample(dependence.PIPES, 2))
        for op in walk(module):
            pipes = {getattr(op, field, None) for field in ("src_pipe", "op_type", "drained")}
            if pipes & dropped or (Pipe.ALL in pipes and self.chance(0.5)):
                erase(op)
        run_steps(steps_named(["pto-insert-sync"]), module, PassContext())
        return module, remarks


class VectorKernel(Kernel):
    def kernels(self):
        self.core = "vector"
        with self.function("func.func @kernel", SIGNATURE, self.core):
            self.core_body()


class LongTiles(VectorKernel):
    """Its tiles are four times as large, so that one op may follow another with no barrier."""

    def __init__(self, seed):
        super().__init__(seed)
        text = self.text.replace("16x16x", "32x32x").replace("[%c16, %c16]", "[%c32, %c32]")
        self.text = re.sub(r"(?<=constant )\d+(?= : i64)", lambda found: str(4 * int(found[0])), text)


class OddOffsets(Kernel):
    """Slots and windows are picked by any arithmetic, through moved pointers and views of other shapes."""

    def number(self, depth=2):
        """An index that is not negative, and is small."""
        if not depth or self.chance(0.25):
            return self.random.choice([*self.indices * 3, "%m", f"%c{self.random.randrange(5)}"])
        left, small = self.number(depth - 1), f"%c{self.random.randint(1, 4)}"
        kind = self.random.randrange(7)
        if kind < 2:
            name = self.random.choice(["addi", "addi", "minsi", "maxsi", "minui", "andi", "xori"])
            return self.value(f"arith.{name} {left}, {self.number(depth - 1)} : index")
        if kind < 4:
            name = self.random.choice(
                ["muli", "divsi", "divui", "remsi", "remui", "ceildivsi", "andi", "shrui"]
            )
            return self.value(f"arith.{name} {left}, {small} : index")
        if kind == 4:
            falling = self.value(f"arith.subi %c{self.random.choice([2, 9, 16])}, {left} : index")
            return self.value(f"arith.maxsi {falling}, %c0 : index")
        if kind == 5:
            test = self.value(f"arith.cmpi {self.random.choice(['slt', 'eq'])}, {left}, {small} : index")
            return self.value(f"arith.select {test}, {self.number(depth - 1)}, {self.number(0)} : index")
        narrow = self.random.choice(["i1", "i8", "i32"])
        cut = self.value(f"arith.index_cast {left} : index to {narrow}")
        return self.value(f"arith.index_castui {cut} : {narrow} to index")

    def turn(self, count):
        return self.value(f"arith.remui {self.number()}, %c{count} : index")

    def scaled(self, *factors):
        return self.value(f"arith.muli {self.number()}, %c{self.random.choice(factors)} : index")

    def window(self, size=16):
        pointer, type_ = (
            self.random.choice(["%a", "%a", "%b"]),
            f"!pto.partition_tensor_view<{size}x{size}xf32>",
        )
        if self.chance(0.5):
            pointer = self.value(f"pto.addptr {pointer}, {self.scaled(8, 16, 128)} : {PTR} -> {PTR}")
        pitch = self.random.choice(["%c128", "%c128", "%c32", "%c16"])
        view = self.value(
            f"pto.make_tensor_view {pointer}, shape = [%c128, {pitch}], strides = [{pitch}, %c1] : {VIEW}"
        )
        place = f"offsets = [{self.scaled(0, 8, 16)}, {self.scaled(0, 0, 16)}], sizes = [%c{size}, %c{size}]"
        return f"{self.value(f'pto.partition_view {view}, {place} : {VIEW} -> {type_}')} : {type_}"

    def loop(self, depth):
        if self.chance(0.6):
            return super().loop(depth)
        index, step = self.name(), self.value(f"arith.addi {self.number(0)}, %c1 : index")
        lower = self.number(1)
        upper = self.value(f"arith.addi {lower}, {self.random.choice(['%n', '%c4'])} : index")
        with self.scope(
            f"scf.for {index} = {lower} to {upper} step {self.random.choice([step, '%c1'])} {{", index
        ):
            return self.statements(depth)


class OddViews(VectorKernel):
    """Vector work through views of views, changing valid shapes, and helpers that hold a flag."""

    def quarter(self):
        corner = ", ".join(self.value(f"arith.muli {self.turn(2)}, %c8 : index") for _ in "rc")
        part = tile_type("vec", 8, 8)
        return self.value(f"pto.subview {self.tile('vec')}[{corner}] sizes [8, 8] : {VEC} -> {part}"), part

    def vector_work(self):
        own = [self.reinterpreted, self.line, self.resized, self.atomic, self.local_helper, self.held_flag]
        self.random.choice([*own, *[super().vector_work] * 5])()

    def reinterpreted(self):
        view, part = self.quarter()
        kind, other = self.random.choice(
            [("bitcast", part.replace("f32", "i32")), ("treshape", part.replace(">", ", blayout=col_major>"))]
        )
        view = self.value(f"pto.{kind} {view} : {part} -> {other}")
        view = self.value(f"pto.{kind} {view} : {other} -> {part}")
        self.copy("texpands", "%zero : f32", f"{view} : {part}")

    def line(self):
        (view, part), row = self.quarter(), tile_type("vec", 1, 8)
        view = self.value(f"pto.subview {view}[{self.turn(8)}, %c0] sizes [1, 8] : {part} -> {row}")
        type_ = "!pto.partition_tensor_view<1x8xf32>"
        place = f"offsets = [{self.turn(3)}, %c0], sizes = [%c1, %c8]"
        ends = [
            f"{view} : {row}",
            f"{self.value(f'pto.partition_view %a_view, {place} : {VIEW} -> {type_}')} : {type_}",
        ]
        self.copy("tstore", *ends) if self.chance(0.5) else self.copy("tload", *ends[::-1])

    def resized(self):
        tile = self.value(
            f"pto.subview {self.tile('vec')}[%c0, %c0] sizes [16, 16] valid [%c1, %c16] : {VEC} -> {DYNAMIC}"
        )
        self.lines.append(f"pto.set_validshape {tile}, %c16, %c16 : {DYNAMIC}")
        self.copy("tload", self.window(), f"{tile} : {DYNAMIC}")

    def atomic(self):
        self.copy("tstore", self.typed("vec"), self.window())
        self.lines[-1] += " {atomicType = #pto<atomic_type atomic_add>}"

    def helper(self, parameters, *body):
        symbol = self.name().replace("%", "@")
        self.helpers += [f"func.func private {symbol}({parameters}) {{", *body, "return", "}"]
        return symbol

    def local_helper(self):
        symbol = self.helper(
            f"%x: {VEC}, %y: {VEC}, %f: f32",
            "%c3 = arith.constant 3 : index",
            f"pto.tsetval ins(%c3, %f : index, f32) outs(%x : {VEC})",
            f"pto.texp ins(%x : {VEC}) outs(%y : {VEC})",
        )
        self.lines.append(
            f"func.call {symbol}({self.tile('vec')}, {self.tile('vec')}, %zero) : ({VEC}, {VEC}, f32) -> ()"
        )

    def held_flag(self):
        if "hand" in self.tiles or self.in_helper:
            return
        source, target = self.random.sample(["MTE2", "V", "MTE3"], 2)
        flag = f"[<PIPE_{source}>, <PIPE_{target}>, <EVENT_ID0>]"
        first, last = (
            f"func.call {self.helper('', f'pto.{op}_flag{flag}')}() : () -> ()" for op in ("set", "wait")
        )
        with self.scope(first, tail=last):
            self.tiles["hand"] = []
            self.statements(1, 1, 2)

    def while_loop(self, depth):
        """It swaps two tiles."""
        (i, x, y), (j, u, v), results = ([self.name() for _ in range(3)] for _ in range(3))
        types, starts = (
            f"index, {VEC}, {VEC}",
            f"{i} = %c0, {x} = {self.tile('vec')}, {y} = {self.tile('vec')}",
        )
        with self.scope(f"{', '.join(results)} = scf.while ({starts}) : ({types}) -> ({types}) {{"):
            more = self.value(f"arith.cmpi slt, {i}, %n : index")
            self.lines.append(f"scf.condition({more}) {i}, {y}, {x} : {types}")
        with self.scope(f"do {{\n^bb0({j}: index, {u}: {VEC}, {v}: {VEC}):", j):
            self.tiles["vec"] += [u, v, u, v]
            self.statements(depth)
            following = self.value(f"arith.addi {j}, %c1 : index")
            self.lines.append(
                f"scf.yield {following}, {u}, {self.random.choice([v, self.tile('vec')])} : {types}"
            )
        self.tiles["vec"].append(results[1])


class Popping(Kernel):
    """A Vector kernel that pops under any control flow. The Cube kernel has the same flow, and pushes."""

    earlier_passes = (
        "pto-lower-frontend-pipe-ops",
        "pto-infer-validate-pipe-init",
        "pto-resolve-reserved-buffers",
    )

    def kernels(self):
        self.held, self.is_direct = 0, self.arch == "a5"
        self.slots = self.random.choice([2, 4] if self.is_direct else [1, 2, 3, 4])
        slots = self.slots if self.is_direct else f"4, local_slot_num = {self.slots}"
        init = (
            f"initialize_pipe {{dir_mask = 1, slot_size = 1024, slot_num = {slots}}}"
            f" (gm_slot_buffer = %ring : {PTR}, c2v_consumer_buf = %slots : i32)"
        )
        place = "size = 4096, location = #pto.address_space<vec>, auto = false, base = 65536"
        self.core, signature = "vector", f"{SIGNATURE}, %ring: {PTR}"
        with self.function("func.func @kernel", signature, "vector"):
            self.lines += [f'%slots = pto.reserve_buffer {{name = "s", {place}}} -> i32', f"pto.aiv_{init}"]
            first = len(self.lines)
            self.core_body()
            flow_of_vector = [line for line in self.lines[first:] if "pto." not in line or "tpop" in line]
        acc = tile_type("acc")
        with self.function("func.func @producer", signature, "cube"):
            self.lines += [
                '%slots = pto.import_reserved_buffer {name = "s", peer_func = @kernel} -> i32',
                f"pto.aic_{init}",
            ]
            push = f"pto.tpush_to_aiv({self.allocated('acc')} : {acc}) {{split = 0}}"
            self.lines += [push if "tpop" in line else line for line in flow_of_vector]

    def statements(self, depth, fewest=1, most=4):
        for _ in range(self.random.randint(fewest, most)):
            pick, index = self.random.random(), self.name()
            if depth and pick < 0.3:
                loop = f"scf.for {index} = %c0 to {self.random.choice(['%n', '%c3'])} step %c1 {{"
                head = (loop, index) if pick < 0.22 else (f"scf.if {self.condition()} {{",)
                with self.scope(*head):
                    self.statements(depth - 1)
            elif pick < 0.7 and not self.held:
                self.borrow(depth)
            else:
                self.vector_work()

    def borrow(self, depth):
        """A tile from a GM ring outlives further pops, as far as the local slots go."""
        self.held = 1 if self.is_direct else self.random.randint(1, self.slots)
        with self.scope("", tail="\n".join(["pto.tfree_from_aic {split = 0}"] * self.held)):
            for _ in range(self.held):
                self.tiles["vec"] += [self.value(f"pto.tpop_from_aic {{split = 0}} -> {VEC}")] * 4
                self.statements(min(depth, 1), 1, 2)
        self.held = 0

    def faults(self, module=None):
        """Both Vector cores of A2/A3 store to the same GM. Any other race is auto-sync's to prevent."""
        found = self.findings(self.synchronized()[0], ["producer", "kernel"])
        # No flag within a core makes up for the extra credits of A5's library.
        found = [f for f in found if f.kind != "fifo-overrun" or "cores" not in f.details]
        return [f for f in found if len(set(f.details.get("cores", ()))) < 2 or f.details["space"] != "gm"]


KINDS = (Kernel, Kernel, LongTiles, OddOffsets, OddViews, PastTheLimits, HalfSynchronized, Popping)


def kernel_for(seed):
    return KINDS[seed % len(KINDS)](seed)


if __name__ == "__main__":
    seeds = range(*map(int, sys.argv[1:]))
    failed = 0
    for seed in seeds:
        if found := kernel_for(seed).faults():
            failed += 1
            print(f"seed {seed}: {found[0]}", flush=True)
        if seed % 1000 == 999:
            print(f"up to seed {seed}: {failed} with a fault", flush=True)
    print(f"{len(seeds)} kernels, {failed} with a fault")
    sys.exit(failed > 0)
