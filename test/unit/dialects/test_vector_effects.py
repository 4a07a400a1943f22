"""What each Vector op tells the passes, against what it does in the simulator.

The two come from separate readings of the library. Settle a disagreement by reading the header again.
"""

import re
from itertools import product

import pytest
from paths import LIT
from vector_calls import kernel
from xdsl.ir import Operation, SSAValue

import ptopy
from ptopy.dialects import pto
from ptopy.dialects.pto.effects import reserved_events
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.utils.arch import arch_of
from ptopy.dialects.utils.traversal import constant_of, walk
from ptopy.sim import check
from ptopy.sim.checker.explorer import Explorer, Trial
from ptopy.sim.events import Observer
from ptopy.sim.meanings import meaning_of
from ptopy.sim.program import Program
from ptopy.sim.runner import choose_launch
from ptopy.syntax import print_ir
from ptopy.target import Space
from ptopy.target.machine import LIBRARY_SCRATCH

FAMILIES = ("vector", "gathers", "sorts", "quantization", "table_transfers")
TILE, INTS, WIDE = "16x64xf32", "16x64xi32", "16x256xf32"
COLUMN, INDICES = "16x1xf32, blayout=col_major", "16x1xi32, blayout=col_major"
# The paths that the dialect's own tests do not take.
OTHER_FORMS = [
    ("tabs tlog trelu tsqrt", "a -> d", {"a": TILE, "d": TILE}),
    ("tmax tmul tsub tpartmax tpartmul", "a a -> d", {"a": TILE, "d": TILE}),
    ("tor tshl tshr", "a a -> d", {"a": INTS, "d": INTS}),
    ("tfmods tmins tsubs", "a f32 -> d", {"a": TILE, "d": TILE}),
    ("tands tors tshls", "a i16 -> d", {"a": "16x64xi16", "d": "16x64xi16"}),
    ("taddc", "a a a -> d", {"a": TILE, "d": TILE}),
    ("tsubsc", "a f32 a -> d", {"a": TILE, "d": TILE}),
    ("tpartargmin", "a a i i -> d e", {"a": TILE, "i": INTS, "d": TILE, "e": INTS}),
    ("tcolmin tcolprod", "a -> d", {"a": TILE, "d": "1x64xf32"}),
    ("tcolargmin", "a t -> d", {"a": TILE, "t": TILE, "d": "1x64xi32"}),
    ("trowmin trowprod", "a t -> d", {"a": WIDE, "t": WIDE, "d": COLUMN}),
    ("trowexpandadd trowexpandexpdif trowexpandmin", "a c -> d", {"a": TILE, "c": COLUMN, "d": TILE}),
    (
        "tcolexpandadd tcolexpanddiv tcolexpandmax tcolexpandmin tcolexpandmul tcolexpandsub",
        "a r -> d",
        {"a": WIDE, "r": "1x256xf32", "d": WIDE},
    ),
    ("tconcat", "a a -> d", {"a": "4x16xf16, valid=4x3", "d": "4x16xf16, valid=4x6"}),
    ("tconcat", "a a -> d", {"a": "4x16xf16, valid=?4x?3", "d": "4x16xf16, valid=?4x?6"}),
    ("tdivs", "a i32 -> d", {"a": INTS, "d": INTS}),
    ("trecip", "a -> d", {"a": INTS, "d": INTS}),
    ("tfillpad", "a -> d", {"a": "4x64xi8, valid=4x3", "d": "4x64xi8, pad=1"}),
    ("trowsum", "a t -> d", {"a": INTS, "t": INTS, "d": INDICES}),
    ("trowsum", "a t -> d", {"a": WIDE, "t": WIDE, "d": COLUMN}),
    ("trowargmax", "a t -> d", {"a": WIDE, "t": WIDE, "d": INDICES}),
    ("trowexpand", "a -> d", {"a": COLUMN, "d": "16x8xf32"}),
    ("trowexpandmul", "a c -> d", {"a": WIDE, "c": COLUMN, "d": WIDE}),
    ("ttrans", "a t -> d", {"a": TILE, "t": TILE, "d": "64x24xf32, valid=64x16"}),
    ("tci", "i32 t -> d {descending = true}", {"t": "1x640xf32", "d": "1x64xi32"}),
    ("tci", "i32 -> d", {"d": "1x64xi32"}),
]
NEIGHBOURS = {
    "load": "pto.tload ins(%in{0} : {2}) outs(%all{0} : {1})",
    "store": "pto.tstore ins(%all{0} : {1}) outs(%in{0} : {2})",
    "vector": "pto.texpands ins(%word : i32) outs(%all{0} : {1})",
    "scalar": "pto.tsetval ins(%zero, %word : index, i32) outs(%all{0} : {1})",
}


def sources():
    for path in sorted((LIT / "dialects").rglob("*.mlir")):
        yield from (part for part in path.read_text().split("// -----") if "expected-error" not in part)
    for names, ins, operands in OTHER_FORMS:
        for name, arch in product(names.split(), ("a3", "a5")):
            yield kernel(f"{name} {ins}", arch, **operands)


def is_ours(cls: type[Operation]) -> bool:
    found = meaning_of(cls)
    return found is not None and found.execute.__module__.split(".")[3] in FAMILIES


def is_vector_work(op: Operation) -> bool:
    tiles = [each.type for each in op.operands if isinstance(each.type, TileBufType)]
    return (
        is_ours(type(op))
        and 0 < sum(each.size for each in tiles) <= LIBRARY_SCRATCH[0]
        and all(each.space is Space.VEC for each in tiles)
    )


def forms():
    """One op for each architecture, kind, and set of types and properties."""
    found = {}
    for text in sources():
        try:
            module = ptopy.parse(f"{text}\n")
        except ptopy.CompileError:  # a form that one architecture lacks
            continue
        for op in filter(is_vector_work, walk(module)):
            found.setdefault((arch_of(op).name, op.name, str(op.operand_types), str(op.properties)), op)
    return [pytest.param(op, id=f"{arch}-{name}") for (arch, name, *_), op in found.items()]


def between(op: Operation, neighbour: str) -> str:
    """A kernel with a copy of `op`. Before and after it, `neighbour` touches each of its tiles."""
    parameters, lines, touches, address = [], [], [], 0
    for n, value in enumerate(op.operands):
        if not isinstance(type_ := value.type, TileBufType):
            parameters.append(f"%v{n}: {type_}")
            continue
        extents = zip(("valid_row", "valid_col"), type_.valid_shape, type_.shape, strict=True)
        dynamic = {key: _valid(value, key, whole) for key, static, whole in extents if static is None}
        lines += [f"%{key}{n} = arith.constant {extent} : index" for key, extent in dynamic.items()]
        words = f"1x{type_.size // 4}xi32"
        whole, window = f"!pto.tile_buf<vec, {words}>", f"!pto.partition_tensor_view<{words}>"
        parameters.append(f"%in{n}: {window}")
        lines += [
            f"%at{n} = arith.constant {address} : i64",
            f"%v{n} = pto.alloc_tile addr = %at{n} "
            f"{' '.join(f'{key} = %{key}{n}' for key in dynamic)} : {type_}",
            f"%all{n} = pto.alloc_tile addr = %at{n} : {whole}",
        ]
        touches.append(NEIGHBOURS.get(neighbour, "").format(n, whole, window))
        address += type_.size
    operands = ", ".join(f"%v{n}" for n in range(len(op.operands)))
    copy = re.sub(r"\(.*?\)", f"({operands})", print_ir(op, generic=True), count=1)
    touches = [re.sub(r"^%\w+ = ", "", copy)] if neighbour == "itself" else touches
    body = "\n".join([*lines, *touches, copy, *touches])
    return f"""module attributes {{pto.target_arch = "{arch_of(op).name}"}} {{
      func.func @k({", ".join(parameters)}) attributes {{pto.kernel_kind = #pto.kernel_kind<vector>}} {{
        %zero = arith.constant 0 : index
        %word = arith.constant 1 : i32
        {body}
        return
    }} }}"""


def _valid(tile: SSAValue, key: str, whole: int) -> int:
    given = getattr(tile.owner, key, None)
    return (given and constant_of(given)) or whole


FORMS = forms()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("op", FORMS)
def test_auto_sync_orders_all_that_an_op_does(op):
    """Its pipes, scratch and flags: a neighbour on any pipe must not race with it, nor it with itself."""
    for neighbour in (*NEIGHBOURS, "itself"):
        module = ptopy.parse(between(op, neighbour))
        ptopy.run_passes(module, "pto-insert-sync")
        found = [
            each.message
            for each in check(module).findings
            if each.kind in ("race", "library-flag", "cannot-execute")
        ]
        assert not found, neighbour


class MacroFlags(Observer):
    def __init__(self):
        self.pairs = set()

    def wait(self, event):
        self.pairs |= {
            (signal.pipe, event.pipe, 0) for signal in event.signals if signal.pipe is not event.pipe
        }


@pytest.mark.parametrize("op", FORMS)
def test_auto_sync_knows_the_flags_that_an_op_takes(op):
    program, recorder = Program(between(op, "none")), MacroFlags()
    Explorer(program, choose_launch(program, None, 1), {}, [recorder]).attempt(Trial(0), 1000, shorten=False)
    (copy,) = (each for each in walk(program.module) if each.name == op.name)
    assert recorder.pairs <= set(reserved_events(copy, program.arch))


def test_every_vector_op_is_compared():
    compared = {form.values[0].name for form in FORMS}
    ours = {cls.name for cls in pto.PTO.operations if is_ours(cls)}
    assert ours - compared == {"pto.print", "pto.trap"}  # they touch no tile
