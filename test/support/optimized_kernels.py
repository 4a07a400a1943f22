"""Random kernels that `--optimize` has work on, each held to its plain code by `ptopy.compare`."""

import random
import sys
import warnings
from collections import Counter
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from sync_kernels import PTR, VIEW, tile_type
from sync_variants import kernel_for

import ptopy
from ptopy.driver.compiler import lower
from ptopy.passes.base import PassContext
from ptopy.passes.options import Options

PARAMETERS = f"%a: {PTR}, %b: {PTR}, %c: {PTR}, %n: index, %p: i1"
GATEKEEPERS = ("trial", "hoist", "multi_buffer", "prefetch", "run_ahead")


class Streaming:
    """Chains from loads to stores. As in PyPTO's output, tiles have new names and few addresses."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.arch, self.is_placed = self.random.choice(["a3", "a5"]), self.chance(0.75)
        self.places = self.random.choice([2, 3, 5, 8])
        self.lines, self.count, self.counters, self.tiles = [], 0, [], {}
        self.functions()
        self.text = "\n".join([f'module attributes {{pto.target_arch = "{self.arch}"}} {{', *self.lines, "}"])

    @contextmanager
    def function(self, name, core):
        kind = f"attributes {{pto.kernel_kind = #pto.kernel_kind<{core}>}}"
        with self.scope(f"func.func @{name}({PARAMETERS}) {kind} {{"):
            self.lines += [f"%c{n} = arith.constant {n} : index" for n in (0, 1, 2, 3, 4, 5, 8, 16, 128)]
            self.lines.append("%half = arith.constant 0.5 : f32")
            shape = "shape = [%c128, %c128], strides = [%c128, %c1]"
            self.lines += [f"%{each}_view = pto.make_tensor_view %{each}, {shape} : {VIEW}" for each in "abc"]
            for place in range(self.places * (core == "vector")):
                self.op("texpands", "%half : f32", self.new("vec", place))
            yield
            self.lines.append("return")

    def functions(self):
        core = self.random.choice(["vector", "vector", "cube"])
        self.work = self.vector_work if core == "vector" else self.cube_work
        with self.function("kernel", core):
            self.statements(2)
            self.store("vec" if core == "vector" else "acc")

    def chance(self, probability):
        return self.random.random() < probability

    def value(self, text):
        self.count += 1
        self.lines.append(f"%v{self.count} = {text}")
        return f"%v{self.count}"

    def op(self, name, inputs, output):
        self.lines.append(f"pto.{name} ins({inputs}) outs({output[0]} : {output[1]})")

    def allocated(self, type_, place, offset=0):
        address = (
            f"addr = {self.value(f'arith.constant {1024 * place + offset} : i64')}" if self.is_placed else ""
        )
        return self.value(f"pto.alloc_tile {address} : {type_}"), type_

    def new(self, space, place=None, apart=()):
        known = self.tiles.setdefault(space, [])
        if (
            place is None
            and known
            and self.chance(0.15)
            and (old := self.random.choice(known))[2] not in apart
        ):
            return old
        if place is None:
            place = self.random.choice([each for each in range(self.places + 1) if each not in apart])
        known.append((*self.allocated(tile_type(space), place), place))
        return known[-1]

    def old(self, space):
        known = self.tiles[space]
        return (
            known[-1] if self.chance(0.6) else self.random.choice(known[-3:] if self.chance(0.7) else known)
        )

    def window(self, names, rows=16, cols=16):
        def offset():
            if not self.counters or self.chance(0.3):
                return self.random.choice(["%c0", "%c8", "%c16"])
            return self.value(f"arith.muli {self.random.choice(self.counters)}, %c16 : index")

        type_, place = f"!pto.partition_tensor_view<{rows}x{cols}xf32>", f"[{offset()}, {offset()}]"
        view = f"%{self.random.choice(names)}_view, offsets = {place}, sizes = [%c{rows}, %c{cols}]"
        return self.value(f"pto.partition_view {view} : {VIEW} -> {type_}"), type_

    def load(self, space):
        self.op("tload", " : ".join(self.window("aaaab")), self.new(space))

    def store(self, space):
        if space in self.tiles:
            self.op("tstore", " : ".join(self.old(space)[:2]), self.window("bcc"))

    def part(self, tile, rows, cols):
        row = self.random.choice(["%c0", "%c8"])
        if self.counters and self.chance(0.4):
            row = self.value(f"arith.remui {self.counters[-1]}, %c8 : index")
        corner, type_ = (
            f"{row}, {self.random.choice(['%c0', '%c8'][: 16 // cols])}",
            tile_type("vec", rows, cols),
        )
        return self.value(
            f"pto.subview {tile[0]}[{corner}] sizes [{rows}, {cols}] : {tile[1]} -> {type_}"
        ), type_

    def vector_work(self):
        if self.chance(0.7):
            self.load("vec")
        for _ in range(self.random.randrange(4)):
            self.vector_op()
        if self.chance(0.7):
            self.store("vec")

    def vector_op(self):
        x, y, pick = self.old("vec"), self.old("vec"), self.random.randrange(12)
        if pick < 2:
            self.op(
                self.random.choice(["tadd", "tsub", "tmax"]),
                f"{x[0]}, {y[0]} : {x[1]}, {y[1]}",
                self.new("vec"),
            )
        elif pick < 4:
            self.op("tmuls", f"{x[0]}, %half : {x[1]}, f32", self.new("vec"))
        elif pick < 6:
            self.op("tmov", f"{x[0]} : {x[1]}", self.new("vec"))
        elif pick == 6:
            self.op("texpands", "%half : f32", self.new("vec"))
        elif pick == 7:
            cols = self.random.choice([8, 16])
            if self.chance(0.5):
                self.op("tload", " : ".join(self.window("a", 8, cols)), self.part(x, 8, cols))
            else:
                self.op("tstore", " : ".join(self.part(x, 8, cols)), self.window("c", 8, cols))
        elif pick == 8:
            number = self.value(f"pto.tgetval ins({x[0]}, %c3 : {x[1]}, index) outs : f32")
            self.op("tadds", f"{y[0]}, {number} : {y[1]}, f32", self.new("vec"))
        elif pick == 9 and self.is_placed:  # another name for half of a tile
            half = self.allocated(tile_type("vec", 8, 16), x[2], self.random.choice([0, 512]))
            self.op("tneg", " : ".join(half), half) if self.chance(0.5) else self.op(
                "texpands", "%half : f32", half
            )
        elif pick == 10:
            sums = self.allocated("!pto.tile_buf<vec, 16x1xf32, blayout=col_major>", self.places + 1)
            scratch = self.allocated(tile_type("vec"), self.places + 2)
            self.op("trowmax", f"{x[0]}, {scratch[0]} : {x[1]}, {scratch[1]}", sums)
            self.op("trowexpandsub", f"{y[0]}, {sums[0]} : {y[1]}, {sums[1]}", self.new("vec"))
        else:
            self.resized(x)

    def resized(self, source):
        type_ = "!pto.tile_buf<vec, 16x16xf32, valid=?x?>"
        place = self.places + 3
        address = f"addr = {self.value(f'arith.constant {1024 * place} : i64')}" if self.is_placed else ""
        tile = self.value(f"pto.alloc_tile {address} valid_row = %c16 valid_col = %c16 : {type_}"), type_
        self.op("tabs", f"{source[0]} : {source[1]}", tile)
        self.lines.append(f"pto.set_validshape {tile[0]}, %c8, %c16 : {type_}")
        self.op("tstore", " : ".join(tile), self.window("c", 8))

    def cube_work(self):
        factors = []
        for space in ("left", "right"):
            if "mat" not in self.tiles or self.chance(0.7):
                self.load("mat")
            if space not in self.tiles or self.chance(0.8):
                self.op("tmov", " : ".join(self.old("mat")[:2]), self.new(space))
            factors.append(self.old(space))
        names, types = (", ".join(each[part] for each in factors) for part in (0, 1))
        if "acc" not in self.tiles or self.chance(0.5):
            self.op("tmatmul", f"{names} : {types}", self.new("acc"))
        elif (total := self.old("acc")) and self.counters and self.chance(0.5):
            with self.scope(f"scf.if {self.value(f'arith.cmpi eq, {self.counters[-1]}, %c0 : index')} {{"):
                self.op("tmatmul", f"{names} : {types}", total)
                self.lines.append("} else {")
                self.op("tmatmul.acc", f"{total[0]}, {names} : {total[1]}, {types}", total)
        else:
            self.op("tmatmul.acc", f"{total[0]}, {names} : {total[1]}, {types}", total)
        if self.chance(0.5):
            self.store("acc")

    @contextmanager
    def scope(self, head, *counters):
        saved = {space: list(tiles) for space, tiles in self.tiles.items()}, self.counters
        self.counters = [*self.counters, *counters]
        self.lines.append(head)
        yield
        self.lines.append("}")
        self.tiles, self.counters = saved

    def loop(self, upper=None):
        self.count += 1
        lower, step = (self.random.choice(["%c0"] * 3 + ["%c1"]), self.random.choice(["%c1"] * 3 + ["%c2"]))
        upper = upper or self.random.choice(["%n", "%n", "%c1", "%c3", "%c4", "%c5"])
        return self.scope(f"scf.for %i{self.count} = {lower} to {upper} step {step} {{", f"%i{self.count}")

    def statements(self, depth):
        for _ in range(self.random.randint(1, 3)):
            pick = self.random.random()
            if depth and pick < 0.25 * depth + 0.1:
                with self.loop():
                    self.statements(depth - 1)
            elif depth and pick > 0.85:
                test = (
                    f"arith.cmpi {self.random.choice(['eq', 'ne'])}, "
                    f"{self.counters[-1:] and self.counters[-1]}, %c0"
                )
                with self.scope(f"scf.if {self.value(f'{test} : index') if self.counters else '%p'} {{"):
                    self.statements(depth - 1)
            else:
                self.work()


class TakingTurns(Streaming):
    """A Cube and a Vector loop that each wait for the other's answer."""

    def functions(self):
        self.arch, self.is_placed = "a5", False
        upper, depths = self.random.choice(["%n", "%c1", "%c3", "%c5"]), self.random.choices([1, 2, 4], k=3)
        for core, other, trip in (("cube", "vector", self.cube_trip), ("vector", "cube", self.vector_trip)):
            with self.function(core, core):
                for number, depth in enumerate(depths):
                    self.fifo(number, depth, core, other)
                with self.scope(f"scf.for %i = %c0 to {upper} step %c1 {{", "%i"):
                    trip()
        types = f"({PTR}, {PTR}, {PTR}, index, i1) -> ()"
        with self.scope(f"func.func @kernel({PARAMETERS}) attributes {{pto.entry}} {{"):
            self.lines += [
                *(f"call @{core}(%a, %b, %c, %n, %p) : {types}" for core in ("cube", "vector")),
                "return",
            ]

    def fifo(self, number, depth, core, other):
        mask, space, way = (2, "mat", "v2c") if number == 1 else (1, "vec", "c2v")
        if (space == "vec") == (core == "vector"):
            fields = f"size = {1024 * depth}, location = <{space}>, auto = true"
            slots = self.value(f'pto.reserve_buffer {{name = "f{number}", {fields}}} -> i32')
        else:
            slots = self.value(
                f'pto.import_reserved_buffer {{name = "f{number}", peer_func = @{other}}} -> i32'
            )
        sizes = f"id = {number}, dir_mask = {mask}, slot_size = 1024, slot_num = {depth}"
        self.lines.append(f"pto.ai{core[0]}_initialize_pipe {{{sizes}}}({way}_consumer_buf = {slots} : i32)")

    def push(self, to, tile, number):
        self.lines.append(f"pto.tpush_to_{to}({tile[0]} : {tile[1]}) {{id = {number}, split = 0}}")

    def product(self, source):
        self.op("tmov", " : ".join(source[:2]), left := self.new("left"))
        self.op("tload", " : ".join(self.window("aaaaab")), self.new("mat"))
        self.op("tmov", " : ".join(self.old("mat")[:2]), right := self.new("right"))
        self.op("tmatmul", f"{left[0]}, {right[0]} : {left[1]}, {right[1]}", total := self.new("acc"))
        return total

    def cube_trip(self):
        self.op("tload", " : ".join(self.window("a")), self.new("mat"))
        self.push("aiv", self.product(self.old("mat")), 0)
        type_ = tile_type("mat")
        total = self.product((self.value(f"pto.tpop_from_aiv {{id = 1, split = 0}} -> {type_}"), type_))
        self.lines.append("pto.tfree_from_aiv {id = 1, split = 0}")
        self.push("aiv", total, 2)

    def vector_trip(self):
        for number in (0, 2):
            type_, other = tile_type("vec"), self.old("vec")
            popped = self.value(f"pto.tpop_from_aic {{id = {number}, split = 0}} -> {type_}")
            self.op("tadd", f"{popped}, {other[0]} : {type_}, {type_}", result := self.new("vec"))
            self.lines.append(f"pto.tfree_from_aic {{id = {number}, split = 0}}")
            if number == 0:
                boxed = self.allocated(type_.replace(">", ", blayout=col_major, slayout=row_major>"), 0)
                self.op("tmov", " : ".join(result[:2]), boxed)
                self.push("aic", boxed, 1)
        self.op("tstore", " : ".join(result[:2]), self.window("b"))


def text_for(seed):
    """One in ten has the odd handles and control flow of the tests of auto-sync, which must be left alone."""
    kind = seed % 10
    return (kernel_for(seed // 10) if kind == 9 else TakingTurns(seed) if kind == 8 else Streaming(seed)).text


SOUND = ("same", "refused", "unchanged", "races as written")


def lowered(text, optimize):
    module, ctx = ptopy.parse(text), PassContext(Options(sync="insert", optimize=optimize))
    lower(module, ctx)
    return module, [each for each in ctx.diagnostics if each.severity == "remark"], bool(ctx.optimized)


def outcome(seed):
    """The verdict, and the remarks. For every other seed each change is kept, whether it gains or not."""
    text = text_for(seed)
    with ExitStack() as stack, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name in GATEKEEPERS if seed // 10 % 2 else ():
            stack.enter_context(
                patch(f"ptopy.passes.optimize.{name}.gains", lambda after, *_: after is not None)
            )
        try:
            plain = lowered(text, False)[0]
        except ptopy.CompileError:
            return "refused", []
        tuned, remarks, is_changed = lowered(text, True)
        if not is_changed:
            return "unchanged", remarks
        choose = random.Random(seed).choice
        inputs = {"n": choose([0, 1, 2, 3, 4, 5, 7]), "p": choose([0, 1])}
        inputs |= {"m": choose([0, 1, 2]), "q": choose([0, 1])} if "%q" in text else {}
        functions = ["kernel", *["producer"] * ("func.func @producer(" in text)]
        comparison = ptopy.compare(plain, tuned, races=False, functions=functions, inputs=inputs)
        if comparison.verdict == "races" and not ptopy.sim.check(tuned).errors:
            return "races as written", remarks  # only the plain code does: a dead load was in the race
    return comparison.verdict if comparison.same else str(comparison), remarks


if __name__ == "__main__":
    counts = Counter()
    for seed in range(*map(int, sys.argv[1:])):
        verdict, remarks = outcome(seed)
        fallbacks = [each.notes[0].message for each in remarks if "plain code" in each.message]
        counts["fell back" if fallbacks else verdict if verdict in SOUND else "wrong"] += 1
        if fallbacks or verdict not in SOUND:
            print(f"seed {seed}: {fallbacks or verdict}", flush=True)
        if seed % 100 == 99:
            print(f"up to seed {seed}: {dict(counts)}", flush=True)
    print(dict(counts))
    sys.exit(counts["wrong"] > 0)
