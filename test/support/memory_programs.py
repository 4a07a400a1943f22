"""Random vector kernels that never read an element before writing it."""

from __future__ import annotations

import random
from collections.abc import Callable
from typing import NamedTuple

COLS = 16
HEIGHTS = (2, 4, 8)
WINDOWS = 64  # in the input and in the output, each as high as the highest tile
ROWS = WINDOWS * max(HEIGHTS)


class Tile(NamedTuple):
    name: str
    rows: int

    @property
    def type(self) -> str:
        return f"!pto.tile_buf<vec, {self.rows}x{COLS}xi32>"


class KernelWriter:
    """`scope` holds the tiles that are visible and initialized."""

    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.lines: list[str] = []
        self.helpers: list[str] = []
        self.names = self.stores = 0
        self.indices = ["%n"]
        scope: list[Tile] = []
        self.load(scope)
        self.block(scope, 14, 2)
        self.store(scope)

    def text(self, ballast: str = "") -> str:
        numbers = [f"%c{n} = arith.constant {n} : index" for n in sorted({*range(9), COLS, ROWS})]
        views = [
            f"%{name}s = pto.make_tensor_view %{name}, shape = [%c{ROWS}, %c{COLS}], "
            f"strides = [%c{COLS}, %c1] : !pto.tensor_view<?x?xi32>"
            for name in ("input", "output")
        ]
        head = "func.func @kernel(%input: !pto.ptr<i32>, %output: !pto.ptr<i32>, %n: index) {"
        return "\n".join([*self.helpers, head, ballast, *numbers, *views, *self.lines, "return", "}"])

    def block(self, scope: list[Tile], length: int, depth: int) -> None:
        simple = [self.load, self.fill, self.compute, self.compute, self.compute, self.store, self.store]
        simple += [self.window, self.select, self.poke, self.slots, self.call, self.partial_load]
        simple += [self.reinterpret, self.set_element, self.refill_in_part, self.move]
        nested = [self.branch, self.counted_loop, self.while_loop, self.jumps]
        for _ in range(length):
            if depth and self.rng.random() < 0.2:
                self.rng.choice(nested)(scope, lambda inner: self.block(inner, 4, depth - 1))
            else:
                self.rng.choice(simple)(scope)
            if len(scope) > 4:
                scope.pop(self.rng.randrange(len(scope)))

    # Values

    def fresh(self) -> str:
        self.names += 1
        return f"%v{self.names}"

    def define(self, text: str) -> str:
        self.lines.append(f"{(name := self.fresh())} = {text}")
        return name

    def like(self, scope: list[Tile], tile: Tile) -> Tile:
        return self.rng.choice([other for other in [*scope, tile] if other.rows == tile.rows])

    def destination(self, scope: list[Tile], rows: int) -> Tile:
        old = [tile for tile in scope if tile.rows == rows]
        if old and self.rng.random() < 0.35:
            return self.rng.choice(old)
        scope.append(Tile(self.define(f"pto.alloc_tile : {Tile('', rows).type}"), rows))
        return scope[-1]

    def parity(self) -> str:
        index = self.define(f"arith.addi {self.rng.choice(self.indices)}, %c{self.rng.randrange(2)} : index")
        return self.define(f"arith.remui {index}, %c2 : index")

    def condition(self) -> str:
        return self.define(f"arith.cmpi eq, {self.parity()}, %c0 : index")

    def part_of(self, view: str, window: int, rows: int) -> str:
        top = self.define(f"arith.constant {window % WINDOWS * max(HEIGHTS)} : index")
        type_ = f"!pto.partition_tensor_view<{rows}x{COLS}xi32>"
        sizes = f"offsets = [{top}, %c0], sizes = [%c{rows}, %c{COLS}]"
        return (
            self.define(f"pto.partition_view {view}, {sizes} : !pto.tensor_view<?x?xi32> -> {type_}")
            + f" : {type_}"
        )

    def load_into(self, tile: Tile) -> None:
        source = self.part_of("%inputs", self.rng.randrange(WINDOWS), tile.rows)
        self.lines.append(f"pto.tload ins({source}) outs({tile.name} : {tile.type})")

    def window_on(self, tile: Tile) -> Tile:
        half = Tile("", max(tile.rows // 2, 2))
        top = f"%c{self.rng.randrange(tile.rows - half.rows + 1)}"
        text = f"pto.subview {tile.name}[{top}, %c0] sizes [{half.rows}, {COLS}] : {tile.type} -> {half.type}"
        return Tile(self.define(text), half.rows)

    # Simple statements

    def load(self, scope: list[Tile]) -> None:
        self.load_into(self.destination(scope, self.rng.choice(HEIGHTS)))

    def partial_load(self, scope: list[Tile]) -> None:
        self.load_into(self.window_on(self.rng.choice(scope)))

    def fill(self, scope: list[Tile]) -> None:
        tile = self.destination(scope, self.rng.choice(HEIGHTS))
        number = self.define(f"arith.constant {self.rng.randrange(1, 99)} : i32")
        self.lines.append(f"pto.texpands ins({number} : i32) outs({tile.name} : {tile.type})")

    def compute(self, scope: list[Tile]) -> None:
        a = self.rng.choice(scope)
        b, name = self.like(scope, a), self.rng.choice(["tadd", "tsub", "tmax"])
        to = self.destination(scope, a.rows)
        self.lines.append(
            f"pto.{name} ins({a.name}, {b.name} : {a.type}, {a.type}) outs({to.name} : {a.type})"
        )

    def store(self, scope: list[Tile]) -> None:
        tile = self.rng.choice(scope)
        self.stores += 1
        target = self.part_of("%outputs", self.stores, tile.rows)
        self.lines.append(f"pto.tstore ins({tile.name} : {tile.type}) outs({target})")

    def window(self, scope: list[Tile]) -> None:
        scope.append(self.window_on(self.rng.choice(scope)))

    def select(self, scope: list[Tile]) -> None:
        a = self.rng.choice(scope)
        text = f"arith.select {self.condition()}, {a.name}, {self.like(scope, a).name} : {a.type}"
        scope.append(Tile(self.define(text), a.rows))

    def reinterpret(self, scope: list[Tile]) -> None:
        a = self.rng.choice(scope)
        flat = f"!pto.tile_buf<vec, 1x{a.rows * COLS}xi32>"
        op, other = self.rng.choice([("treshape", flat), ("bitcast", a.type.replace("i32", "f32"))])
        there = self.define(f"pto.{op} {a.name} : {a.type} -> {other}")
        scope.append(Tile(self.define(f"pto.{op} {there} : {other} -> {a.type}"), a.rows))

    def set_element(self, scope: list[Tile]) -> None:
        a, number = self.rng.choice(scope), self.define("arith.constant 77 : i32")
        self.lines.append(f"pto.tsetval ins(%c3, {number} : index, i32) outs({a.name} : {a.type})")

    def refill_in_part(self, scope: list[Tile]) -> None:
        """The second row keeps the first fill, while other tiles come and go."""
        type_ = f"!pto.tile_buf<vec, 2x{COLS}xi32, valid=?x?>"
        tile = self.define(f"pto.alloc_tile valid_row = %c2 valid_col = %c{COLS} : {type_}")
        for rows in (1, 2):
            number = self.define(f"arith.constant {self.rng.randrange(1, 99)} : i32")
            self.lines.append(f"pto.texpands ins({number} : i32) outs({tile} : {type_})")
            self.lines.append(f"pto.set_validshape {tile}, %c{rows}, %c{COLS} : {type_}")
            self.load(scope)
        scope.append(Tile(self.define(f"pto.treshape {tile} : {type_} -> {Tile('', 2).type}"), 2))

    def move(self, scope: list[Tile]) -> None:
        a = self.rng.choice(scope)
        to = self.destination(scope, a.rows)
        self.lines.append(f"pto.tmov ins({a.name} : {a.type}) outs({to.name} : {a.type})")

    def poke(self, scope: list[Tile]) -> None:
        """Copies an element through pointers, the first of which is taken well before its use."""
        pointer = "!pto.ptr<i32, ub>"
        a = self.rng.choice(scope)
        source = self.define(f"pto.tile_buf_addr {a.name} : {a.type} -> {pointer}")
        self.load(scope)
        target = self.define(f"pto.tile_buf_addr {scope[-1].name} : {scope[-1].type} -> {pointer}")
        element = self.define(f"pto.load_scalar {source}[%c3] : {pointer} -> i32")
        self.lines.append(f"pto.store_scalar {element}, {target}[%c5] : {pointer}, i32")

    def slots(self, scope: list[Tile]) -> None:
        slot = Tile("", 2)
        multi = f"!pto.multi_tile_buf<{slot.type}, count=2>"
        buffer = self.define(f"pto.alloc_multi_tile : {multi}")
        *each, picked = (
            Tile(self.define(f"pto.multi_tile_get {buffer}[{index}] : {multi} -> {slot.type}"), 2)
            for index in ("%c0", "%c1", self.parity())
        )
        for tile in each:
            self.load_into(tile)
        scope.append(picked)

    def call(self, scope: list[Tile]) -> None:
        """The callee triples its argument, by way of a tile of its own."""
        tile, symbol = self.rng.choice(scope), f"@triple{len(self.helpers)}"
        type_ = tile.type
        self.helpers.append(f"""func.func private {symbol}(%t: {type_}) {{
            %twice = pto.alloc_tile : {type_}
            pto.tadd ins(%t, %t : {type_}, {type_}) outs(%twice : {type_})
            pto.tadd ins(%t, %twice : {type_}, {type_}) outs(%t : {type_})
            return
        }}""")
        self.lines.append(f"func.call {symbol}({tile.name}) : ({type_}) -> ()")

    # Nested statements. Each hands one tile on.

    def arm(self, scope: list[Tile], like: Tile, body: Callable[[list[Tile]], None]) -> str:
        inner = list(scope)
        body(inner)
        return f"{self.like(inner, like).name} : {like.type}"

    def branch(self, scope: list[Tile], body: Callable[[list[Tile]], None]) -> None:
        like = self.rng.choice(scope)
        result = self.define(f"scf.if {self.condition()} -> ({like.type}) {{")
        self.lines.append(f"scf.yield {self.arm(scope, like, body)}\n}} else {{")
        self.lines.append(f"scf.yield {self.arm(scope, like, body)}\n}}")
        scope.append(Tile(result, like.rows))

    def counted_loop(self, scope: list[Tile], body: Callable[[list[Tile]], None]) -> None:
        start, index, carried = self.rng.choice(scope), self.fresh(), self.fresh()
        bounds = f"%c0 to {self.rng.choice(['%n', '%c1', '%c3'])} step %c1"
        result = self.define(
            f"scf.for {index} = {bounds} iter_args({carried} = {start.name}) -> ({start.type}) {{"
        )
        self.indices.append(index)
        self.lines.append(f"scf.yield {self.arm([*scope, Tile(carried, start.rows)], start, body)}\n}}")
        self.indices.pop()
        scope.append(Tile(result, start.rows))

    def while_loop(self, scope: list[Tile], body: Callable[[list[Tile]], None]) -> None:
        start = self.rng.choice(scope)
        result, count, tile, index, carried = (self.fresh() for _ in range(5))
        types = f"index, {start.type}"
        self.lines.append(
            f"{result}:2 = scf.while ({count} = %c0, {tile} = {start.name}) : ({types}) -> ({types}) {{"
        )
        goes_on = self.define(f"arith.cmpi slt, {count}, %n : index")
        self.lines.append(f"scf.condition({goes_on}) {count}, {tile} : {types}\n}} do {{")
        self.lines.append(f"^body({index}: index, {carried}: {start.type}):")
        handed = self.arm([*scope, Tile(carried, start.rows)], start, body).split()[0]
        self.lines.append(
            f"scf.yield {self.define(f'arith.addi {index}, %c1 : index')}, {handed} : {types}\n}}"
        )
        scope.append(Tile(f"{result}#1", start.rows))

    def jumps(self, scope: list[Tile], body: Callable[[list[Tile]], None]) -> None:
        """A loop of branches whose exit block stands before its body."""
        start, index, carried = self.rng.choice(scope), self.fresh(), self.fresh()
        types = f"index, {start.type}"
        result = self.define(f"scf.execute_region -> {start.type} {{")
        self.lines.append(
            f"cf.br ^test(%c0, {start.name} : {types})\n^test({index}: index, {carried}: {start.type}):"
        )
        self.lines.append(f"cf.cond_br {self.define(f'arith.cmpi slt, {index}, %n : index')}, ^body, ^exit")
        self.lines.append(f"^exit:\nscf.yield {carried} : {start.type}\n^body:")
        handed = self.arm([*scope, Tile(carried, start.rows)], start, body).split()[0]
        self.lines.append(
            f"cf.br ^test({self.define(f'arith.addi {index}, %c1 : index')}, {handed} : {types})\n}}"
        )
        scope.append(Tile(result, start.rows))
