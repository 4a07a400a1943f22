"""Mixed kernels from a few steps, with some of their ops moved into another function."""

TYPES = """
!vec = !pto.tile_buf<vec, 16x16xf32>
!mat = !pto.tile_buf<mat, 16x16xf32, blayout=col_major, slayout=row_major>
!left = !pto.tile_buf<left, 16x16xf32, slayout=row_major>
!right = !pto.tile_buf<right, 16x16xf32, slayout=col_major>
!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!gm = !pto.partition_tensor_view<16x16xf32>
"""
VIEWS = {"%in": "!gm", "%sums": "!gm", "%products": "!gm", "%shared": "!gm"}
TILES = {"%x": "!vec", "%y": "!vec", "%m": "!mat", "%l": "!left", "%r": "!right", "%a": "!acc", "%b": "!acc"}
VALUES = VIEWS | TILES


def op(name, inputs, output):
    types = ", ".join(VALUES.get(each, "!vec") for each in inputs.split())
    return (
        f"pto.{name} ins({', '.join(inputs.split())} : {types}) outs({output} : {VALUES.get(output, '!vec')})"
    )


START = [
    op("tload", "%in", "%x"),
    op("tload", "%in", "%y"),
    op("tload", "%in", "%m"),
    op("tmov", "%m", "%l"),
    op("tmov", "%m", "%r"),
]
PRODUCT = [op("tmatmul", "%l %r", "%a"), op("tmatmul.acc", "%a %l %r", "%b"), op("tstore", "%b", "%products")]
STEPS = [
    [op("tadd", "%x %y", "%x")],
    [op("tsub", "%y %x", "%y")],
    [op("tload", "%in", "%y")],
    ["%own# = pto.alloc_tile : !vec", op("tabs", "%x", "%own#"), op("tadd", "%own# %y", "%y")],
    [f"scf.for %i# = %c0 to %c2 step %c1 {{\n{op('tadd', '%x %y', '%y')}\n}}"],
    [op("tstore", "%y", "%sums")],
    [op("tload", "%products", "%m"), op("tmov", "%m", "%l")],
    PRODUCT,
    # Together these two race, as nothing orders the cores.
    [op("tload", "%shared", "%m")],
    [op("tstore", "%x", "%shared")],
]
CONSTANTS = [f"%c{n} = arith.constant {n} : index" for n in range(3)]
FORMS = {
    "callee": "",
    "helper": 'attributes {pto.ptodsl.subkernel_helper = "simt"}',
    "sibling": 'attributes {pto.visibility = "external"}',
}


def function(head, values, lines, marks=""):
    parameters = ", ".join(f"{name}: {type_}" for name, type_ in values.items())
    return "\n".join([f"func.func {head}({parameters}) {marks} {{", *CONSTANTS, *lines, "return", "}"])


def kernel(lines, start=0, end=0, form="callee"):
    """The lines from `start` to `end` move out. A tile that they allocate stays with its uses."""
    inner = lines[start:end]
    signature = f"({', '.join(VALUES.values())})"
    call = [f"func.call @part({', '.join(VALUES)}) : {signature} -> ()"] * bool(inner)
    tiles = [f"{name} = pto.alloc_tile : {type_}" for name, type_ in TILES.items()]
    outer = function(
        "@kernel", VIEWS, [*tiles, *lines[:start], *call, *lines[end:]], "attributes {pto.entry}"
    )
    if not inner:
        return TYPES + outer
    if form != "sibling":
        return "\n".join([TYPES, function("private @part", VALUES, inner, FORMS[form]), outer])
    callee = function("@part", VALUES, inner, FORMS[form])
    return (
        f"{TYPES}module {{ module {{ func.func private @part{signature}\n{outer} }} module {{ {callee} }} }}"
    )


def lines_of(steps):
    lines = list(START)
    for number, step in enumerate(steps):
        numbered = [line.replace("#", str(number)) for line in step]
        lines += ["\n".join(numbered)] if "#" in step[0] else numbered
    return lines
