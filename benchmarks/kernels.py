"""Generated kernels for the benchmarks, with the long types that PyPTO writes."""

from __future__ import annotations

from typing import NamedTuple

VECTOR = "attributes {pto.kernel_kind = #pto.kernel_kind<vector>}"
SIGNATURE = "(!pto.ptr<f32>, !pto.ptr<f32>, index)"


class Tiles(NamedTuple):
    """The shape of a kernel's tiles. PyPTO gives most of them a `dynamic` valid shape."""

    rows: int = 8
    cols: int = 64
    dynamic: bool = False

    @property
    def type(self) -> str:
        valid = "v_row=?, v_col=?" if self.dynamic else f"v_row={self.rows}, v_col={self.cols}"
        return (
            f"!pto.tile_buf<loc=vec, dtype=f32, rows={self.rows}, cols={self.cols}, {valid}, "
            "blayout=row_major, slayout=none_box, fractal=512, pad=0>"
        )

    @property
    def window(self) -> str:
        return f"!pto.partition_tensor_view<{self.rows}x{self.cols}xf32>"


USUAL = Tiles()


class Body:
    """The lines of one function that streams rows from %in to %out."""

    def __init__(self, tiles: Tiles = USUAL) -> None:
        self.tiles, self.count = tiles, 0
        numbers = {"c0": 0, "c1": 1, "height": tiles.rows, "width": tiles.cols}
        self.lines = [f"%{name} = arith.constant {n} : index" for name, n in numbers.items()]
        self.lines += [
            f"%{name}_view = pto.make_tensor_view %{name}, shape = [%rows, %width], strides = [%width, %c1] "
            ": !pto.tensor_view<?x?xf32>"
            for name in ("in", "out")
        ]

    def value(self, text: str) -> str:
        self.count += 1
        self.lines.append(f"%t{self.count} = {text}")
        return f"%t{self.count}"

    def row(self, step: int) -> str:
        return self.value(f"arith.constant {step * self.tiles.rows} : index")

    def has_row(self, row: str) -> str:
        return self.value(f"arith.cmpi slt, {row}, %rows : index")

    def tile(self) -> str:
        valid = " valid_row = %height valid_col = %width" * self.tiles.dynamic
        return self.value(f"pto.alloc_tile{valid} : {self.tiles.type}")

    def window(self, name: str, row: str) -> str:
        place = f"offsets = [{row}, %c0], sizes = [%height, %width]"
        types = f"!pto.tensor_view<?x?xf32> -> {self.tiles.window}"
        return self.value(f"pto.partition_view %{name}_view, {place} : {types}")

    def load(self, row: str, into: str = "") -> str:
        window, tile = self.window("in", row), into or self.tile()
        self.lines.append(f"pto.tload ins({window} : {self.tiles.window}) outs({tile} : {self.tiles.type})")
        return tile

    def combine(self, op: str, a: str, b: str, into: str = "") -> str:
        tile, type_ = into or self.tile(), self.tiles.type
        self.lines.append(f"pto.{op} ins({a}, {b} : {type_}, {type_}) outs({tile} : {type_})")
        return tile

    def store(self, tile: str, row: str) -> None:
        window = self.window("out", row)
        self.lines.append(f"pto.tstore ins({tile} : {self.tiles.type}) outs({window} : {self.tiles.window})")

    def step(self, row: str, first: str = "", second: str = "") -> None:
        """Five tile ops, on these two tiles or else on new ones."""
        a, b = self.load(row, first), self.load(row, second)
        self.store(self.combine("tmul", self.combine("tadd", a, b, second), a, second), row)

    def function(self, name: str) -> str:
        head = f"func.func @{name}(%in: !pto.ptr<f32>, %out: !pto.ptr<f32>, %rows: index) {VECTOR} {{"
        return "\n".join([head, *self.lines, "return", "}", ""])


def typical(name: str = "typical") -> str:
    """About the size of a median model kernel: two loops of a few dozen ops."""
    body = Body()
    for loop in range(2):
        body.lines.append(f"scf.for %row{loop} = %c0 to %rows step %height {{")
        for _ in range(4):
            body.step(body.value(f"arith.maxsi %row{loop}, %c0 : index"))
        body.lines.append("}")
    return body.function(name)


def straight_line(tile_ops: int, tiles: Tiles = USUAL, name: str = "straight_line") -> str:
    """Each result has a new tile."""
    body = Body(tiles)
    for step in range(tile_ops // 5):
        body.step(body.row(step))
    return body.function(name)


def reused_tiles(tile_ops: int, tiles: Tiles = USUAL) -> str:
    """A straight line over six tiles, so that each has thousands of uses."""
    body = Body(tiles)
    pairs = [(body.tile(), body.tile()) for _ in range(3)]
    for step in range(tile_ops // 5):
        body.step("%c0", *pairs[step % len(pairs)])
    return body.function("reused_tiles")


def long_loop(tile_ops: int, tiles: Tiles = USUAL) -> str:
    """The ops that run grow, and the text does not."""
    body = Body(tiles)
    body.lines.append(f"scf.for %row = %c0 to {body.row(tile_ops // 5)} step %height {{")
    body.step("%row")
    body.lines.append("}")
    return body.function("long_loop")


def live_tiles(tile_ops: int, tiles: Tiles = USUAL) -> str:
    """Every tile is loaded before the first is stored. They are one block each, so that thousands fit.

    Two large tiles come first, so that the planner has to share bytes.
    """
    body, large = Body(tiles._replace(rows=1, cols=8)), Tiles(12, 2048).type
    zero = body.value("arith.constant 0.0 : f32")
    for _ in range(2):
        tile = body.value(f"pto.alloc_tile : {large}")
        body.lines.append(f"pto.texpands ins({zero} : f32) outs({tile} : {large})")
    rows = [body.row(step) for step in range(tile_ops // 2)]
    for tile, row in [(body.load(row), row) for row in rows]:
        body.store(tile, row)
    return body.function("live_tiles")


def select_chain(tile_ops: int, tiles: Tiles = USUAL) -> str:
    """Each op writes the tile that the last one wrote, or else a spare one."""
    body = Body(tiles)
    source, chosen, spare = body.load("%c0"), body.tile(), body.tile()
    for step in range(tile_ops):
        chosen = body.value(f"arith.select {body.has_row(body.row(step))}, {chosen}, {spare} : {tiles.type}")
        body.combine("tadd", source, source, chosen)
    body.store(chosen, "%c0")
    return body.function("select_chain")


def block_chain(tile_ops: int, tiles: Tiles = USUAL) -> str:
    """A loop that is unrolled into blocks, each of which may branch to the end."""
    body = Body(tiles)
    pair = body.tile(), body.tile()
    for step in range(tile_ops // 5):
        row = body.row(step)
        body.lines += [f"cf.cond_br {body.has_row(row)}, ^step{step}, ^end", f"^step{step}:"]
        body.step(row, *pair)
    body.lines += ["cf.br ^end", "^end:"]
    return body.function("block_chain")


def call_chain(calls: int, tiles: Tiles = USUAL) -> str:
    """Each function only calls the one before it, and the first does the work."""
    texts = [straight_line(5, tiles, "link0")]
    for index in range(calls):
        body = Body(tiles)
        body.lines = [f"func.call @link{index}(%in, %out, %rows) : {SIGNATURE} -> ()"]
        texts.append(body.function(f"link{index + 1}"))
    return "".join(texts).replace(VECTOR, "").replace("func.func", "func.func private", calls)


def many_functions(tile_ops: int, tiles: Tiles = USUAL) -> str:
    return "".join(straight_line(10, tiles, f"function{index}") for index in range(tile_ops // 10))


def container(children: list[str]) -> str:
    return "module {\n" + "".join(f"module {{\n{child}}}\n" for child in children) + "}\n"


def many_children(tile_ops: int, tiles: Tiles = USUAL) -> str:
    """A container in which each child holds one function."""
    return container([straight_line(10, tiles, f"child{index}") for index in range(tile_ops // 10)])


def many_calls(tile_ops: int, tiles: Tiles = USUAL) -> str:
    """Pairs of children, in which the second calls the function of the first."""
    children = []
    for index in range(tile_ops // 10):
        callee = straight_line(5, tiles, f"callee{index}").replace(
            "{pto.", '{pto.visibility = "external", pto.'
        )
        body = Body(tiles)
        body.step("%c0")
        body.lines.append(f"func.call @callee{index}(%in, %out, %rows) : {SIGNATURE} -> ()")
        children += [
            callee,
            f"func.func private @callee{index}{SIGNATURE}\n{body.function(f'caller{index}')}",
        ]
    return container(children)


def deep_nesting(tile_ops: int, tiles: Tiles = USUAL) -> str:
    """Loops and conditions in turn, with five tile ops before and five after each inner level."""
    body = Body(tiles)
    taken = body.has_row("%height")
    depth = tile_ops // 10
    for level in range(depth):
        body.step("%c0")
        loop = f"scf.for %row{level} = %c0 to %rows step %height {{"
        body.lines.append(f"scf.if {taken} {{" if level % 2 else loop)
    for _ in range(depth):
        body.lines.append("}")
        body.step("%height")
    return body.function("deep_nesting")
