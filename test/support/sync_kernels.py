"""Random kernels for auto-sync, judged by the race checker."""

import random
from contextlib import contextmanager

import ptopy
from ptopy.passes.base import PassContext
from ptopy.passes.manager import run_steps, steps_named
from ptopy.passes.options import Options
from ptopy.sim import check

VIEW = "!pto.tensor_view<?x?xf32>"
PTR = "!pto.ptr<f32>"
SIGNATURE = f"%a: {PTR}, %b: {PTR}, %n: index, %m: index, %p: i1, %q: i1"
CONSTANTS = (*range(17), 32, 64, 128)
THE_KERNELS_OWN = ("unreached", "incomplete", "operand-overlap", "lost-store", "stale-load", "unwritten-read")
LAYOUTS = {
    "vec": "",
    "mat": ", blayout=col_major, slayout=row_major",
    "left": ", slayout=row_major",
    "right": ", slayout=col_major",
    "acc": ", blayout=col_major, slayout=row_major, fractal=1024",
}


def tile_type(space, rows=16, cols=16):
    return f"!pto.tile_buf<{space}, {rows}x{cols}xf32{LAYOUTS[space]}>"


class Kernel:
    """A few tiles at overlapping addresses, and random work on them under random control flow."""

    earlier_passes = ()

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.arch = self.random.choice(["a3", "a5"])
        self.event_ids = self.random.choice([8, 8, 8, 4, 3, 2, 1, 0])
        self.sync = "bufid" if self.arch == "a5" and self.chance(0.15) else "insert"
        self.resolved = self.chance(0.25)  # views and slots are addresses before sync sees them
        self.reads_scalars = self.chance(0.08)  # the checker then tries many values, which is slow
        p, q, m = (self.random.randrange(2) for _ in "pqm")
        self.inputs = [
            {"n": self.random.randint(2, 4), "m": m, "p": p, "q": q},
            {"n": self.random.randint(0, 2), "m": self.random.randrange(3), "p": 1 - p, "q": 1 - q},
        ]
        self.lines, self.helpers, self.count = [], [], 0
        self.tiles, self.rings, self.indices = {}, {}, []
        self.in_helper = False
        self.kernels()
        self.text = "\n".join(
            [f'module attributes {{pto.target_arch = "{self.arch}"}} {{', *self.helpers, *self.lines, "}"]
        )

    def kernels(self):
        shape = self.random.choice(["vector", "vector", "cube", "cube", "mixed"])
        self.core = None if shape == "mixed" else shape
        with self.function("func.func @kernel", SIGNATURE, self.core):
            self.sections() if shape == "mixed" else self.core_body()

    def chance(self, probability):
        return self.random.random() < probability

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def value(self, text):
        self.lines.append(f"{(name := self.name())} = {text}")
        return name

    @contextmanager
    def scope(self, head, *indices, tail="}"):
        saved = {space: list(tiles) for space, tiles in self.tiles.items()}, self.rings, self.indices
        self.indices = [*self.indices, *indices]
        self.lines.append(head)
        yield
        self.lines.append(tail)
        self.tiles, self.rings, self.indices = saved

    @contextmanager
    def function(self, head, signature, core):
        kind = f" attributes {{pto.kernel_kind = #pto.kernel_kind<{core}>}}" if core else ""
        with self.scope(f"{head}({signature}){kind} {{", tail="return\n}"):
            self.lines += [f"%c{number} = arith.constant {number} : index" for number in CONSTANTS]
            self.lines.append("%zero = arith.constant 0.0 : f32")
            for pointer in "ab":
                shape = "shape = [%c128, %c128], strides = [%c128, %c1]"
                self.lines.append(f"%{pointer}_view = pto.make_tensor_view %{pointer}, {shape} : {VIEW}")
            yield

    def sections(self):
        looped = self.chance(0.4)
        with self.scope("scf.for %outer = %c0 to %n step %c1 {" if looped else "", tail="}" * looped):
            for _ in range(self.random.randint(2, 3)):
                self.core = self.random.choice(["cube", "vector"])
                with self.scope(f"pto.section.{self.core} {{", *["%outer"] * looped):
                    self.core_body(2)

    def core_body(self, depth=3):
        spaces = ["vec"] if self.core == "vector" else ["mat", "left", "right", "acc"]
        self.tiles = {
            space: [self.allocated(space) for _ in range(self.random.randint(1, 4))] for space in spaces
        }
        self.rings = {space: self.ring(space) for space in spaces if self.chance(0.5)}
        self.statements(depth, 2, 6)

    # Values

    def address(self):
        return self.value(f"arith.constant {self.random.randrange(10) * 512} : i64")

    def allocated(self, space):
        return self.value(f"pto.alloc_tile addr = {self.address()} : {tile_type(space)}")

    def ring(self, space):
        count = self.random.randint(2, 8)
        type_ = f"!pto.multi_tile_buf<{tile_type(space)}, count={count}>"
        base = self.value(f"arith.constant {self.random.choice([0, 4096, 8192, 8192])} : i64")
        return self.value(f"pto.alloc_multi_tile addr = {base} : {type_}"), type_, count

    def turn(self, count):
        """An index below `count`, mostly one that goes round with a loop."""
        if not self.indices or self.chance(0.15):
            return f"%c{self.random.randrange(count)}"
        index = self.indices[-1] if self.chance(0.8) else self.random.choice(self.indices)
        if self.chance(0.15):
            index = self.value(f"arith.addi {index}, {self.random.choice([*self.indices, '%m'])} : index")
        ahead = self.value(f"arith.addi {index}, %c{self.random.randrange(count)} : index")
        return self.value(f"arith.remui {ahead}, %c{count} : index")

    def condition(self):
        if not self.indices or self.chance(0.5):
            return self.random.choice(["%p", "%q"])
        return self.value(f"arith.cmpi eq, {self.turn(self.random.randint(2, 3))}, %c0 : index")

    def tile(self, space):
        type_, pick = tile_type(space), self.random.random()
        if space in self.rings and pick < 0.6:
            ring, ring_type, count = self.rings[space]
            return self.value(f"pto.multi_tile_get {ring}[{self.turn(count)}] : {ring_type} -> {type_}")
        if 0.6 <= pick < 0.66:
            choices = ", ".join(self.random.choices(self.tiles[space], k=2))
            return self.value(f"arith.select {self.condition()}, {choices} : {type_}")
        if 0.66 <= pick < 0.72:
            slot = self.value(f"arith.index_cast {self.turn(self.random.randint(2, 4))} : index to i64")
            address = self.value(f"arith.muli {slot}, {self.value('arith.constant 1024 : i64')} : i64")
            return self.value(f"pto.alloc_tile addr = {address} : {type_}")
        if 0.72 <= pick < 0.75 and not self.in_helper:
            handle = self.value(f"pto.declare_tile -> {type_}")
            return self.value(f"pto.tassign {handle}, {self.address()} : {type_} -> {type_}")
        return self.random.choice(self.tiles[space])

    def window(self, size=16):
        def offset():
            if not self.indices or self.chance(0.4):
                return self.random.choice(["%c0", "%c8", "%c16", "%c32"])
            index = self.random.choice(self.indices) if self.chance(0.7) else self.turn(3)
            scaled = self.value(
                f"arith.muli {index}, {self.random.choice(['%c8', '%c16', '%c16', '%c32'])} : index"
            )
            return self.value(f"arith.addi {scaled}, {self.random.choice(['%c0', '%c0', '%c16'])} : index")

        type_ = f"!pto.partition_tensor_view<{size}x{size}xf32>"
        place = f"offsets = [{offset()}, {offset()}], sizes = [%c{size}, %c{size}]"
        view = self.random.choice(["%a_view", "%b_view"])
        return f"{self.value(f'pto.partition_view {view}, {place} : {VIEW} -> {type_}')} : {type_}"

    def typed(self, space):
        return f"{self.tile(space)} : {tile_type(space)}"

    # Statements

    def statements(self, depth, fewest=1, most=4):
        for _ in range(self.random.randint(fewest, most)):
            pick = self.random.random()
            if depth and pick < 0.4:
                kinds = [self.loop] * 6 + [self.branch] * 3 + [self.while_loop, self.jumps, self.call]
                self.random.choice(kinds)(depth - 1)
            elif pick > 0.96:
                self.hand_written()
            else:
                for _ in range(self.random.randint(1, 3)):
                    self.vector_work() if self.core == "vector" else self.cube_work()

    def copy(self, op, source, target):
        self.lines.append(f"pto.{op} ins({source}) outs({target})")

    def vector_work(self):
        pick, vec = self.random.random(), tile_type("vec")
        if pick < 0.28:
            self.copy("tload", self.window(), self.typed("vec"))
        elif pick < 0.5:
            self.copy("tstore", self.typed("vec"), self.window())
        elif pick < 0.78:
            self.copy("tadd", f"{self.tile('vec')}, {self.tile('vec')} : {vec}, {vec}", self.typed("vec"))
        elif pick < 0.88:
            corner = ", ".join(self.value(f"arith.muli {self.turn(2)}, %c8 : index") for _ in "rc")
            part = tile_type("vec", 8, 8)
            whole = self.allocated("vec")
            view = self.value(f"pto.subview {whole}[{corner}] sizes [8, 8] : {vec} -> {part}") + f" : {part}"
            self.copy("tload", self.window(8), view) if self.chance(0.5) else self.copy(
                "tstore", view, self.window(8)
            )
        elif pick < 0.92:
            self.lines.append(f"pto.tsetval ins(%c3, %zero : index, f32) outs({self.typed('vec')})")
        else:
            self.scalar_work()

    def scalar_work(self):
        cell = f"{self.random.choice(['%a', '%b'])}[{self.random.choice([*self.indices, '%c0', '%c16'])}]"
        if not self.reads_scalars or self.chance(0.5):
            self.lines.append(f"pto.store_scalar %zero, {cell} : {PTR}, f32")
        else:
            self.value(f"pto.load_scalar {cell} : {PTR} -> f32")

    def cube_work(self):
        pick = self.random.random()
        if pick < 0.25:
            self.copy("tload", self.window(), self.typed("mat"))
        elif pick < 0.55:
            self.copy("tmov", self.typed("mat"), self.typed(self.random.choice(["left", "right"])))
        elif pick < 0.8:
            factors = f"{self.tile('left')}, {self.tile('right')} : {tile_type('left')}, {tile_type('right')}"
            self.copy("tmatmul", factors, self.typed("acc"))
        elif pick < 0.96:
            self.copy("tstore", self.typed("acc"), self.window())
        else:
            self.scalar_work()

    def hand_written(self):
        pipes = ["MTE2", "V", "MTE3"] if self.core == "vector" else ["MTE2", "MTE1", "M", "FIX"]
        source, target = self.random.sample(pipes, 2)
        if self.chance(0.3) or self.in_helper or "hand" in self.tiles:
            self.lines.append(f"pto.barrier <PIPE_{self.random.choice([source, 'ALL'])}>")
            return
        flag = f"[<PIPE_{source}>, <PIPE_{target}>, <EVENT_ID{self.random.randrange(3)}>]"
        with self.scope(f"pto.set_flag{flag}", tail=f"pto.wait_flag{flag}"):
            self.tiles["hand"] = []
            self.statements(1, 0, 2)

    def loop(self, depth):
        index, space = self.name(), self.random.choice([space for space in self.tiles if space != "hand"])
        lower = self.random.choice(["%c0"] * 4 + ["%c1", "%m", *self.indices[-1:]])
        upper = self.random.choice(["%n", "%n", "%c1", "%c3", "%c5", "%c2" if self.indices else "%c10"])
        depth = min(depth, upper == "%c10") if upper in ("%c5", "%c10") else depth
        head = f"scf.for {index} = {lower} to {upper} step {self.random.choice(['%c1'] * 4 + ['%c2', '%c3'])}"
        if self.chance(0.75):
            with self.scope(f"{head} {{", index):
                self.statements(depth)
            return
        carried, type_, results = (
            [self.name() for _ in range(self.random.randint(2, 3))],
            tile_type(space),
            self.name(),
        )
        types, counter = ", ".join([type_] * len(carried) + ["index"]), self.name()
        starts = ", ".join(f"{name} = {self.tile(space)}" for name in carried)
        head = f"{results}:{len(carried) + 1} = {head} iter_args({starts}, {counter} = %c0) -> ({types}) {{"
        with self.scope(head, *self.random.sample([index, counter], 2)):
            self.tiles[space] = list(carried)
            self.statements(depth)
            handed = [*carried[1:], carried[0] if self.chance(0.7) else self.tile(space)]
            step = self.value(f"arith.addi {counter}, %c1 : index")
            step = self.value(f"arith.remui {step}, %c{self.random.randint(2, 4)} : index")
            self.lines.append(f"scf.yield {', '.join(handed)}, {step} : {types}")
        self.tiles[space].append(f"{results}#0")

    def branch(self, depth):
        head, space = f"scf.if {self.condition()}", next(iter(self.tiles))
        if self.chance(0.5):
            with self.scope(f"{head} {{"):
                self.statements(depth)
            return
        result = self.name()
        for opening in (f"{result} = {head} -> ({tile_type(space)}) {{", "else {"):
            with self.scope(opening):
                self.statements(depth, 0, 3)
                self.lines.append(f"scf.yield {self.typed(space)}")
        self.tiles[space].append(result)

    def while_loop(self, depth):
        tested, index = self.name(), self.name()
        with self.scope(f"{self.name()} = scf.while ({tested} = %c0) : (index) -> index {{", tested):
            self.statements(0, 0, 1)
            self.lines.append(
                f"scf.condition({self.value(f'arith.cmpi slt, {tested}, %n : index')}) {tested} : index"
            )
        with self.scope(f"do {{\n^bb0({index}: index):", index):
            self.statements(depth)
            self.lines.append(f"scf.yield {self.value(f'arith.addi {index}, %c1 : index')} : index")

    def jumps(self, depth):
        """A loop made of branches, or a region of one block."""
        index, again, done = self.name(), f"^again{self.count}", f"^done{self.count}"
        with self.scope("scf.execute_region {", tail="scf.yield\n}"):
            self.statements(depth, 1, 2)
            if self.chance(0.7):
                with self.scope(
                    f"cf.br {again}(%c0 : index)\n{again}({index}: index):", index, tail=f"{done}:"
                ):
                    self.statements(depth, 1, 2)
                    following = self.value(f"arith.addi {index}, %c1 : index")
                    more = self.value(f"arith.cmpi slt, {following}, %n : index")
                    self.lines.append(f"cf.cond_br {more}, {again}({following} : index), {done}")

    def call(self, depth):
        """A helper that stays a call. It may be given one tile, or one pointer, twice."""
        spaces = [space for space in self.tiles if space != "hand" for _ in range(2)]
        parameters, symbol = [self.name() for _ in spaces], f"@helper{self.count}"
        types = [tile_type(space) for space in spaces]
        operands = ["%a", self.random.choice(["%a", "%b", "%b"]), "%n, %m, %p, %q", *map(self.tile, spaces)]
        listed = f"{PTR}, {PTR}, index, index, i1, i1, {', '.join(types)}"
        self.lines.append(f"func.call {symbol}({', '.join(operands)}) : ({listed}) -> ()")
        outer = self.lines, self.in_helper
        self.lines, self.in_helper = [], True
        signature = ", ".join([SIGNATURE, *map("{}: {}".format, parameters, types)])
        with self.function(f"func.func private {symbol}", signature, self.core):
            self.tiles = {
                space: [p for p, s in zip(parameters, spaces, strict=True) if s == space] for space in spaces
            }
            self.rings, self.indices = {}, []
            self.statements(min(depth, 1))
        self.helpers += self.lines
        self.lines, self.in_helper = outer

    # Judging

    def synchronized(self):
        """The module, and the remarks on it."""
        module = ptopy.parse(self.text)
        ctx = PassContext(Options(event_ids=self.event_ids))
        passes = [*self.earlier_passes, f"pto-{self.sync}-sync"]
        passes.insert(len(passes) - self.resolved, "pto-resolve-buffer-select")
        run_steps(steps_named(passes), module, ctx)
        return module, [diagnostic.message for diagnostic in ctx.diagnostics]

    def faults(self, module=None):
        """Races between cores are the kernel's own: auto-sync orders each core alone."""
        found = self.findings(self.synchronized()[0] if module is None else module, "kernel")
        return [f for f in found if len(set(f.details.get("cores", ()))) < 2]

    def findings(self, module, functions):
        reports = (check(module, functions=functions, inputs=values) for values in self.inputs)
        return [f for report in reports for f in report.findings if f.kind not in THE_KERNELS_OWN]
