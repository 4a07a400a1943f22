"""The pipes, barriers and flags inside the library's Vector calls, as the checker sees them."""

import pytest
from vector_calls import findings, kernel

from ptopy.sim import check

TILE, INTS, COLUMN = "16x64xf32", "16x64xi32", "16x1xf32, blayout=col_major"
MASK = "16x32xui8, valid=16x8"


def races(steps, arch="a3", **operands):
    """The hazard and the two pipes of each."""
    found = [
        each for each in check(kernel(steps, arch, **operands)).findings if each.kind != "unwritten-read"
    ]
    assert {each.kind for each in found} <= {"race"}
    return {" ".join([each.details["hazard"], *each.details["pipes"]]).replace("PIPE_", "") for each in found}


@pytest.mark.parametrize(
    ("between", "arch", "found"),
    [("barrier V", "a3", {"WAR V S"}), ("flag V S", "a3", set()), ("", "a5", set())],
)
def test_a_scalar_selection_stores_to_its_scratch_before_any_wait(between, arch, found):
    steps = f"tabs t -> u; {between}; tsels m a t f32 -> d"
    assert races(steps, arch, t="1x8xf32", u="1x8xf32", m=MASK, a=TILE, d=TILE) == found


@pytest.mark.parametrize(
    ("cols", "flag", "arch", "found"),
    [(3, "V", "a3", {"RAW S MTE3"}), (3, "S", "a3", set()), (16, "V", "a3", set()), (3, "V", "a5", set())],
)
def test_an_unaligned_concatenation_ends_on_the_scalar_unit(cols, flag, arch, found):
    operands = {"a": f"2x16xf16, valid=2x{cols}", "b": "2x16xf16", "d": f"2x32xf16, valid=2x{cols + 16}"}
    steps = f"tconcat a b -> d; flag {flag} MTE3; tstore d -> out"
    assert races(steps, arch, **operands, out=f"gm 2x{cols + 16}xf16") == found


@pytest.mark.parametrize(
    ("arch", "dtype", "found"), [("a5", "i32", {"RAW S V"}), ("a3", "i32", set()), ("a5", "f32", set())]
)
def test_an_integer_division_on_a5_ends_on_the_scalar_unit(arch, dtype, found):
    tile = f"4x8x{dtype}"
    assert races(f"tdivs a {dtype} -> d; tadd d d -> e", arch, a=tile, d=tile, e=tile) == found


@pytest.mark.parametrize(("flag", "found"), [("barrier V", {"RAW V S"}), ("flag V S", set())])
def test_the_lengths_of_a_concatenation_are_read_with_no_wait_for_the_vector_pipe(flag, found):
    steps = f"texpands i32 -> i; {flag}; tconcatidx a a i i -> d"
    assert races(steps, i="16x8xi32, valid=?16x?1", a=TILE, d="16x128xf32") == found


@pytest.mark.parametrize(
    ("step", "operands"),
    [
        ("tshl a a -> d", {"d": INTS}),
        ("trowsum a t -> d", {"t": INTS, "d": "16x1xi32, blayout=col_major"}),
        ("trowexpand a -> d", {"d": INTS}),
        ("ttrans a t -> d", {"t": INTS, "d": "64x24xi32, valid=64x16"}),
    ],
)
def test_a_loop_on_the_scalar_unit_waits_for_the_vector_pipe_and_uses_id_0(step, operands):
    assert not findings(f"texpands i32 -> a; {step}; flag V MTE3", a=INTS, **operands)
    (found,) = findings(f"set V S 0; {step}; wait V S 0", a=INTS, **operands)
    assert found.startswith("library-flag")


@pytest.mark.parametrize(
    ("second", "arch", "found"),
    [
        ("trowexpandsub a c -> e", "a3", {"WAW V V"}),
        ("barrier V; trowexpandsub a c -> e", "a3", set()),
        ("trowexpandsub a c t -> e", "a3", set()),
        ("trowexpandsub a c -> e", "a5", set()),
    ],
)
def test_two_spread_columns_share_the_library_scratch(second, arch, found):
    assert races(f"trowexpandadd a c -> d; {second}", arch, a=TILE, c=COLUMN, d=TILE, e=TILE, t=TILE) == found


def test_a_sum_of_floats_takes_no_flag():
    assert not findings("set V S 0; trowsum a t -> c; wait V S 0", a=TILE, t=TILE, c=COLUMN)


def test_a_tile_in_the_library_scratch_races_with_it():
    steps = "tload source -> far; trowexpandadd a c -> d"
    operands = {"source": "gm 1x8xf32", "a": TILE, "c": COLUMN, "d": TILE}
    assert races(steps, **operands, far=f"1x8xf32 @{184 * 1024 + 480}") == {"WAW MTE2 V"}
    assert not races(steps, **operands, far=f"1x8xf32 @{184 * 1024 + 512}")


@pytest.mark.parametrize(
    ("steps", "is_safe"),
    [
        ("trowmax a t -> c; trowexpandsub a c -> d", True),  # a reduction ends with a barrier
        ("tabs a -> d; trowexpandsub d c -> t", True),  # the whole source is read after one
        ("tabs a -> d; trowmax d t -> c", False),
        ("tabs a -> d; tdivs d f32 -> t", True),
        ("tabs a -> d; tmuls d f32 -> t", False),
    ],
)
def test_the_barriers_inside_a_call_count(steps, is_safe):
    short = "8x8xf32"
    assert (not races(steps, a=short, t=short, d=short, c="8x1xf32, blayout=col_major")) == is_safe


@pytest.mark.parametrize(
    ("steps", "shape", "is_safe"),
    [
        ("trowexpandmul a c -> d; texp d -> e", "16x128xf32", False),
        ("trowexpandmul a c -> d; texp d -> e", "16x64xf32", True),  # one strip
        ("trowexpandmul a c -> d; texp d -> e", "8x1024xf32", True),  # by rows
        ("tcolexpandadd a r -> d; texp d -> e", "8x128xf32", False),
        ("tcolexpandadd a r -> d; texp d -> e", "8x128xf32, valid=?8x?128", True),
        ("tmuls a f32 -> d; texp d -> e", "8x128xf32", True),
        ("tmuls a f32 -> d; texp d -> e", "8x128xf32, valid=?8x?128", False),
        ("tadd a a -> d; texp d -> e", "8x128xf32, valid=?8x?128", True),
        ("tadd a a -> d; tcolexpandadd d r -> e", "8x128xf32", False),  # the last row is read after 9 repeats
        ("tadd a a -> d; tcolexpandadd d r -> e", "16x128xf32", True),
        ("tadd a a -> d; ttrans d a -> e", "64x64xf32", False),
    ],
)
def test_column_strips_make_no_long_chain(steps, shape, is_safe):
    rows, cols = shape.split("x")[:2]
    spread = {"c": f"{rows}x1xf32, blayout=col_major", "r": f"1x{cols}xf32"}
    assert (not races(steps, a=shape, d=shape, e=shape, **spread)) == is_safe


def test_a_conversion_ends_with_a_strip_unless_its_rows_are_whole_repeats():
    for cols, is_safe in ((128, True), (96, False)):
        wide = f"16x{cols}xf32"
        assert (not races("tcvt a -> d; tabs d -> e", a=f"16x{cols}xf16", d=wide, e=wide)) == is_safe


ROW_GATHER = "mgather table i -> d {coalesce = #pto<coalesce row>}"
TABLE = {"table": "gm 32x64xf32", "i": "1x16xi32", "d": TILE, "places": "gm 1x16xi32", "out": "gm 16x64xf32"}


def test_a_row_gather_waits_for_all_but_loads_and_holds_back_every_pipe():
    assert not races(f"texpands i32 -> i; {ROW_GATHER}; tstore d -> out", **TABLE)
    assert races(f"tload places -> i; {ROW_GATHER}", **TABLE) == {"RAW MTE2 S"}


def test_a_scatter_of_elements_on_a3_does_not_add_atomically():
    step = (
        "mscatter d i -> table {coalesce = #pto<coalesce %s>, scatterAtomicOp = #pto<scatter_atomic_op add>}"
    )
    for arch, unit, indices, is_safe in (
        ("a3", "elem", INTS, False),
        ("a3", "row", "1x16xi32", True),
        ("a5", "elem", INTS, True),
    ):
        text = kernel(step % unit, arch, table="gm 32x64xf32", d=TILE, i=indices)
        assert check(text, blocks=2).ok == is_safe
