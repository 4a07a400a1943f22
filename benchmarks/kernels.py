"""Generated kernels for the benchmarks, with the long types that PyPTO writes."""

from __future__ import annotations

VECTOR = "attributes {pto.kernel_kind = #pto.kernel_kind<vector>}"
SIGNATURE = "(!pto.ptr<f32>, !pto.ptr<f32>, index)"
WINDOW = "!pto.partition_tensor_view<8x64xf32>"
TILE = (
    "!pto.tile_buf<loc=vec, dtype=f32, rows=8, cols=64, v_row=8, v_col=64, "
    "blayout=row_major, slayout=none_box, fractal=512, pad=0>"
)


class Body:
    """The lines of one function that streams rows from %in to %out."""

    def __init__(self) -> None:
        self.count = 0
        self.lines = [f"%c{n} = arith.constant {n} : index" for n in (0, 1, 8, 64)]
        self.lines += [
            f"%{name}_view = pto.make_tensor_view %{name}, shape = [%rows, %c64], strides = [%c64, %c1] "
            ": !pto.tensor_view<?x?xf32>"
            for name in ("in", "out")
        ]

    def value(self, text: str) -> str:
        self.count += 1
        self.lines.append(f"%t{self.count} = {text}")
        return f"%t{self.count}"

    def tile(self) -> str:
        return self.value(f"pto.alloc_tile : {TILE}")

    def window(self, name: str, row: str) -> str:
        place = f"offsets = [{row}, %c0], sizes = [%c8, %c64]"
        return self.value(f"pto.partition_view %{name}_view, {place} : !pto.tensor_view<?x?xf32> -> {WINDOW}")

    def load(self, row: str) -> str:
        window, tile = self.window("in", row), self.tile()
        self.lines.append(f"pto.tload ins({window} : {WINDOW}) outs({tile} : {TILE})")
        return tile

    def combine(self, op: str, a: str, b: str) -> str:
        tile = self.tile()
        self.lines.append(f"pto.{op} ins({a}, {b} : {TILE}, {TILE}) outs({tile} : {TILE})")
        return tile

    def store(self, tile: str, row: str) -> None:
        window = self.window("out", row)
        self.lines.append(f"pto.tstore ins({tile} : {TILE}) outs({window} : {WINDOW})")

    def step(self, row: str) -> None:
        """Five tile ops."""
        a, b = self.load(row), self.load(row)
        self.store(self.combine("tmul", self.combine("tadd", a, b), a), row)

    def function(self, name: str) -> str:
        head = f"func.func @{name}(%in: !pto.ptr<f32>, %out: !pto.ptr<f32>, %rows: index) {VECTOR} {{"
        return "\n".join([head, *self.lines, "return", "}", ""])


def typical(name: str = "typical") -> str:
    """About the size of a median model kernel: two loops of a few dozen ops."""
    body = Body()
    for loop in range(2):
        body.lines.append(f"scf.for %row{loop} = %c0 to %rows step %c8 {{")
        for _ in range(4):
            body.step(body.value(f"arith.maxsi %row{loop}, %c0 : index"))
        body.lines.append("}")
    return body.function(name)


def straight_line(tile_ops: int, name: str = "straight_line") -> str:
    body = Body()
    for step in range(tile_ops // 5):
        body.step(body.value(f"arith.constant {8 * step} : index"))
    return body.function(name)


def live_tiles(tile_ops: int) -> str:
    """Every tile is loaded before the first is stored. They are one block each, so that thousands fit."""
    body = Body()
    rows = [body.value(f"arith.constant {row} : index") for row in range(tile_ops // 2)]
    for tile, row in [(body.load(row), row) for row in rows]:
        body.store(tile, row)
    text = body.function("live_tiles").replace("sizes = [%c8, %c64]", "sizes = [%c1, %c8]")
    one_block = TILE.replace("=8", "=1").replace("=64", "=8")
    return text.replace(TILE, one_block).replace(WINDOW, WINDOW.replace("8x64", "1x8"))


def many_functions(tile_ops: int) -> str:
    return "".join(straight_line(10, f"function{index}") for index in range(tile_ops // 10))


def container(children: list[str]) -> str:
    return "module {\n" + "".join(f"module {{\n{child}}}\n" for child in children) + "}\n"


def many_children(tile_ops: int) -> str:
    """A container in which each child holds one function."""
    return container([straight_line(10, f"child{index}") for index in range(tile_ops // 10)])


def many_calls(tile_ops: int) -> str:
    """Pairs of children, in which the second calls the function of the first."""
    children = []
    for index in range(tile_ops // 10):
        callee = straight_line(5, f"callee{index}").replace("{pto.", '{pto.visibility = "external", pto.')
        body = Body()
        body.step("%c0")
        body.lines.append(f"func.call @callee{index}(%in, %out, %rows) : {SIGNATURE} -> ()")
        children += [
            callee,
            f"func.func private @callee{index}{SIGNATURE}\n{body.function(f'caller{index}')}",
        ]
    return container(children)


def deep_nesting(tile_ops: int) -> str:
    """Loops and conditions in turn, with five tile ops before and five after each inner level."""
    body = Body()
    taken = body.value("arith.cmpi sgt, %rows, %c8 : index")
    depth = tile_ops // 10
    for level in range(depth):
        body.step("%c0")
        loop = f"scf.for %row{level} = %c0 to %rows step %c8 {{"
        body.lines.append(f"scf.if {taken} {{" if level % 2 else loop)
    for _ in range(depth):
        body.lines.append("}")
        body.step("%c8")
    return body.function("deep_nesting")
