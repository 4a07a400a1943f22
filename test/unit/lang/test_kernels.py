"""What the front end accepts, and what it means."""

import operator
import re
import runpy

import numpy as np
import pytest
from paths import ROOT

import ptopy
import ptopy.lang as pto
from ptopy.lang.launch import block_index
from ptopy.tools.main import main

pytestmark = pytest.mark.filterwarnings("error")

X = np.random.default_rng(0).integers(-4, 5, (32, 32)).astype(np.float32)
Square = (pto.f32, 32, 32)


def kernel_of(body, **options):
    @pto.jit(**options)
    def kernel(x: pto.In(*Square), y: pto.Out(*Square)):
        body(x, y)

    return kernel


def result_of(body, **options):
    kernel = kernel_of(body, **options)
    assert str(kernel.check()) == ""
    return kernel(X, np.zeros_like(X))


def test_the_grid_is_flattened_with_x_fastest():
    @pto.jit
    def kernel(out: pto.Out(pto.i32, 24, 8)):
        x, y, z = pto.grid(2, 3, 4)
        assert (x.extent, y.extent, z.extent) == (2, 3, 4)
        out[block_index()] = pto.full(8, 100 * z + 10 * y + x, pto.i32)

    assert kernel.launch().blocks == 24
    assert kernel()[:, 0].tolist() == [100 * z + 10 * y + x for z, y, x in np.ndindex(4, 3, 2)]


def test_a_grid_may_have_more_blocks_than_can_be_resident():
    @pto.jit
    def kernel(out: pto.Out(pto.i32, 4100)):
        block = pto.grid(4100)
        out[block] = block

    assert kernel().tolist() == list(range(4100))


@pytest.mark.parametrize(("row_of", "kinds"), [(lambda x, y: x + 100 * y, []), (lambda x, y: x, ["race"])])
def test_a_large_grid_is_checked_at_the_ends_of_each_axis(row_of, kinds):
    @pto.jit
    def kernel(out: pto.Out(pto.i32, 100 * 90, 8)):
        out[row_of(*pto.grid(100, 90))] = pto.full(8, 0, pto.i32)

    report = kernel.check()
    assert [finding.kind for finding in report.findings] == [*kinds, "blocks-sampled"]
    assert "42 of its 9000 blocks" in str(report)


def test_numpy_integers_count_from_the_end():
    def body(x, y):
        y[: np.int64(-3), np.int32(-40) :] = pto.load(x[np.int64(-29) :])

    assert (result_of(body)[:-3] == X[3:]).all()


def test_a_neighbour_may_be_read_under_a_condition():
    def body(x, y):
        for i in pto.range(32):
            with pto.when((i > 0) & (i < 31)):
                y[i] = pto.load(x[i - 1]) + pto.load(x[i + 1])

    assert (result_of(body)[1:-1] == X[:-2] + X[2:]).all()


@pytest.mark.parametrize("compare", [operator.lt, operator.le, operator.gt, operator.ge])
def test_integers_are_ordered_exactly_on_a3(compare):
    large = 1 << 30  # f32 cannot tell its neighbours apart

    def body(x, y):
        columns = pto.arange(large, 32)
        chosen = pto.where(compare(columns, columns.T), pto.load(x), 0)
        y[...] = pto.where(compare(columns, large + 9), chosen, 7)

    columns = np.arange(32)
    expected = np.where(compare(columns, 9), np.where(compare(columns, columns[:, None]), X, 0), 7)
    assert (result_of(body) == expected).all()


def test_the_printed_ir_keeps_the_names_of_parameters(tmp_path, capsys):
    @pto.jit
    def kernel(c0: pto.In(pto.f32, 8), arg0: pto.Out(pto.f32, 8), factor: pto.f32):
        arg0[...] = pto.load(c0) * factor

    (tmp_path / "k.mlir").write_text(kernel.mlir())
    assert main(["run", str(tmp_path / "k.mlir"), "factor=0"]) == 0
    assert re.findall(r"%\w+", capsys.readouterr().out) == ["%c0", "%arg0", "%factor"]


def test_a_postponed_annotation_sees_the_variables_beside_it():
    dtype, length = pto.f16, 24

    @pto.jit
    def kernel(out: "pto.Out(dtype, length)"):
        out[...] = pto.full(out.shape, 3, out.dtype)

    assert (kernel().dtype, kernel().shape) == (dtype, (length,))


def test_names_may_be_reused_when_nothing_is_carried():
    def body(x, y):
        row = pto.load(x[0])
        y[0] = row
        for i in pto.range(1, 16):
            row = pto.load(x[i])
            for i in range(2):  # noqa: B007
                row = row + 1
            y[15] = row
        for i in pto.range(16, 32):
            row = pto.load(x[i])
            y[i] = row

    np.testing.assert_array_equal(result_of(body)[15:], np.vstack([X[15] + 2, X[16:]]))


def test_code_that_cannot_run_may_index_outside():
    def body(x, y):
        for i in pto.range(32, 32):
            y[i] = pto.load(x[i])
        for i in pto.range(1):
            with pto.when(i > 0):
                y[i + 40] = pto.load(x[50:51])
            with pto.otherwise():
                y[...] = pto.load(x)

    np.testing.assert_array_equal(result_of(body), X)


def test_a_branch_that_rules_out_a_tail_needs_no_pad():
    def body(x, y):
        for start in pto.range(0, 32, 12):
            with pto.when(start + 12 <= 32):
                whole = pto.tile((12, 32), pto.f32)
                whole[...] = x[start : start + 12]
                y[start : start + 12] = whole

    np.testing.assert_array_equal(result_of(body), np.where(np.arange(32)[:, None] < 24, X, 0))


@pytest.mark.parametrize("pad", [0, np.inf, -np.inf])
def test_pad_fills_a_tail_that_may_be_empty(pad):
    def body(x, y):
        for i in pto.range(4):
            y[i * 8 : i * 8 + 8] = pto.load(x[i * 14 : i * 14 + 8, 5:37], pad=pad)

    padded = np.pad(X, ((0, 32), (0, 32)), constant_values=pad)
    expected = np.vstack([padded[i * 14 : i * 14 + 8, 5:37] for i in range(4)])
    np.testing.assert_array_equal(result_of(body), expected)


def test_overlapping_slices_read_before_they_write():
    def body(x, y):
        tile = pto.load(x)
        tile[1:] += tile[:-1]
        tile[:, 8:] = tile[:, :-8]
        tile -= tile[0]
        tile *= tile[:, :1]
        y[...] = tile

    expected = X.copy()
    expected[1:] += expected[:-1]
    expected[:, 8:] = expected[:, :-8]
    expected -= expected[0]
    np.testing.assert_array_equal(result_of(body), expected * expected[:, :1])


def test_a_choice_between_slices_has_one_tile_type_in_the_cpp():
    def body(x, y):
        tile = pto.load(x)
        pto.where(tile[:4, :8] > 0, tile[4:8, 8:16], pto.load(x[:4, :8]), out=tile[8:12, 16:24])
        y[...] = tile

    cpp = kernel_of(body).cpp()
    result, _, then, otherwise = re.search(r"TSEL\((.*), \w+\)", cpp)[1].split(", ")
    assert len({re.search(rf"(\w+) {name};", cpp)[1] for name in (result, then, otherwise)}) == 1
    assert (result_of(body)[8:12, 16:24] == np.where(X[:4, :8] > 0, X[4:8, 8:16], X[:4, :8])).all()


def test_a_mask_keeps_what_it_compared():
    def body(x, y):
        tile = pto.load(x)
        positive = tile > 0
        tile -= 10
        y[...] = pto.where(positive, tile, 0)

    np.testing.assert_array_equal(result_of(body), np.where(X > 0, X - 10, 0))


def test_single_elements_of_tensors_and_tiles():
    def body(x, y):
        tile = pto.load(x)
        tile[2, 3] = tile[8:, 8:][1, 2] / 2 + x[-1, -1]
        y[0, 0] = pto.where(tile[2, 3] > 100, 1, -tile[2, 3])
        y[0, 1] = tile.sum(axis=1)[5, 0] + tile.max()[0, 0]

    changed = X[9, 10] / 2 + X[-1, -1]
    assert result_of(body)[0, :2].tolist() == [-changed, X[5].sum() + max(X.max(), changed)]


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16, np.uint32, np.int64, np.float16, pto.bf16])
def test_scalars_of_each_type(dtype):
    @pto.jit
    def kernel(x: pto.In(dtype, 1), step: dtype, y: pto.Out(dtype, 2)):
        y[0] = x[0] - step
        y[1] = 7

    top = 200 if dtype is np.uint8 else 100
    assert kernel(np.array([top], dtype), 3).tolist() == [top - 3, 7]
    assert "void kernel(" in kernel.cpp()


@pytest.mark.parametrize("name", ["exp", "log", "sqrt", "rsqrt"])
def test_functions_of_one_tile(name):
    def body(x, y):
        tile = abs(pto.load(x)) + 1
        y[...] = getattr(pto, name)(tile, out=tile)

    expected = getattr(np, name, lambda x: x**-0.5)(abs(X) + 1)
    np.testing.assert_allclose(result_of(body), expected, rtol=1e-6)


@pytest.mark.parametrize("target", ["a3", "a5"])
def test_products_of_slices_and_transposes(target):
    def body(x, y):
        a = pto.load(x, "mat")
        total = a[:, :16] @ a[:16]
        pto.matmul(a[:, 16:], a.T[16:], out=total, accumulate=True)
        pto.copy(total, y, relu=True)

    expected = np.maximum(X[:, :16] @ X[:16] + X[:, 16:] @ X.T[16:], 0)
    np.testing.assert_array_equal(result_of(body, target=target), expected)


@pytest.mark.parametrize(("length", "count"), [(2, 1), (32, 32), (33, 5), (600, 100)])
def test_topk(length, count):
    @pto.jit
    def kernel(x: pto.In(pto.f32, "n"), values: pto.Out(pto.f32, "k"), places: pto.Out(pto.i32, "k")):
        values[...], places[...] = pto.topk(pto.load(x), count)

    x = np.random.default_rng(0).standard_normal(length, np.float32)
    values, places = kernel(x, k=count)
    np.testing.assert_array_equal(places, np.argsort(-x)[:count])
    np.testing.assert_array_equal(values, x[places])


@pytest.mark.parametrize("dtype", [pto.f16, pto.bf16, pto.i8])
def test_narrow_types_convert_and_move_between_tiles_of_any_size(dtype):
    def body(x, y):
        source = pto.load(x[:5, :9])
        narrow = (source.astype(pto.f16) if dtype is pto.i8 else source).astype(dtype)
        large = pto.tile((32, 64), dtype)
        large[8:13, :9] = narrow
        narrow[...] = large[8:13, :9]
        y[:5, :9] = (narrow.astype(pto.f16) if dtype is pto.i8 else narrow).astype(pto.f32)

    np.testing.assert_array_equal(result_of(body)[:5, :9], X[:5, :9])


@pytest.mark.parametrize(("dtype", "total"), [(pto.i8, pto.i32), (pto.bf16, pto.f32)])
def test_products_of_other_types_with_partial_boxes(dtype, total):
    @pto.jit
    def kernel(a: pto.In(dtype, "m", "k"), b: pto.In(dtype, "n", "k"), c: pto.Out(total, "m", "n")):
        c[...] = pto.load(a, "mat") @ pto.load(b, "mat").T

    np.testing.assert_array_equal(
        kernel(X[:5, :20].astype(dtype), X[:, :20].astype(dtype)), X[:5, :20] @ X[:, :20].T
    )


def test_atomic_copies_add_across_blocks():
    def body(x, y):
        pto.grid(3)
        pto.copy(pto.load(x), y, atomic=True)

    np.testing.assert_array_equal(result_of(body), 3 * X)


@pytest.mark.parametrize("target", ["a3", "a5"])
def test_one_function_may_use_both_ends_of_its_fifos(target):
    def body(x, y):
        up, down = pto.fifo("vector", (32, 32), pto.f32), pto.fifo("cube", (32, 32), pto.f32)
        mine = slice(pto.lane() * 16, pto.lane() * 16 + 16)
        total = pto.full((16, 32), 0, pto.f32)
        for i in pto.range(5):
            up.push(pto.load(x[mine]) + i)
            with up.pop() as a:
                down.push(a @ a)
            with down.pop() as half:
                total += half
        y[mine] = total

    np.testing.assert_array_equal(result_of(body, target=target), sum((X + i) @ (X + i) for i in range(5)))


@pytest.mark.parametrize("target", ["a3", "a5"])
def test_a_flag_after_a_load_frees_a_workspace(target):
    def body(x, y):
        shared, full, free = pto.workspace((32, 32), pto.f32), pto.flag("cube"), pto.flag("vector")
        mine = slice(pto.lane() * 16, pto.lane() * 16 + 16)
        a, total = pto.load(x, "mat"), pto.full((16, 32), 0, pto.f32)
        for _ in pto.range(3):
            shared[...] = a @ a
            full.set()
            full.wait()
            total += pto.load(shared[mine])
            free.set(after="load")
            free.wait()
        y[mine] = total

    np.testing.assert_array_equal(result_of(body, target=target), 3 * X @ X)


def test_a_race_points_at_the_python_lines():
    def body(x, y):
        a, shared = pto.load(x, "mat"), pto.workspace((32, 32), pto.f32)
        shared[...] = a @ a
        y[pto.lane()] = pto.load(shared[0])

    (race,) = kernel_of(body).check().errors
    first = body.__code__.co_firstlineno
    assert {(place["file"], place["line"] - first) for place in race.places} == {(__file__, 2), (__file__, 3)}
    assert "shared[...] = a @ a" in str(race)


def test_a_section_picks_the_core_of_scalar_work():
    def body(x, y):
        with pto.section("cube"):
            y[0, 0] = 5.0
        with pto.section("vector"), pto.when(pto.lane() == 1):
            y[31, 31] = 7.0

    cube, vector = kernel_of(body).cpp().split("__DAV_VEC__", 1)
    assert ("5.0f" in cube, "7.0f" in cube, "5.0f" in vector, "7.0f" in vector) == (True, False, False, True)
    assert result_of(body).sum() == 12


@pto.jit(entry=False, backend="vpto")
def negate(source: pto.In(pto.f32, "rows", 32), target: pto.Out(pto.f32, "rows", 32), *, times=1):
    target[...] = pto.load(source) * -times


def halves(x, y):
    for start in pto.range(0, 32, 20):
        negate(x[start : start + 20], y[start : start + 20], times=2)


def test_modules_become_children_with_their_own_backends(tmp_path):
    np.testing.assert_array_equal(result_of(halves, target="a5"), -2 * X)
    (source := tmp_path / "k.mlir").write_text(kernel_of(halves, target="a5").mlir())
    assert main(["compile", str(source), "--enable-insert-sync", "--out-dir", str(tmp_path)]) == 0
    assert {"unit0.mlir", "unit1.cpp"} <= {path.name for path in (tmp_path / "k").iterdir()}
    with pytest.raises(ptopy.CompileError, match="needs the vpto backend"):
        kernel_of(halves, target="a5").cpp()


def test_a_module_with_annotations_compiles_alone():
    assert "func.func @negate(" in negate.mlir(rows=4)
    np.testing.assert_array_equal(negate(X[:4]), -X[:4])


def test_subkernels_are_functions_of_the_ir_and_vanish_from_the_cpp():
    @pto.subkernel("cube")
    def square(a, total):
        pto.matmul(a, a, out=total)

    def body(x, y):
        square(pto.load(x, "mat"), total := pto.tile((32, 32), pto.f32, "acc"))
        y[...] = total

    assert 'pto.ptodsl.subkernel_helper = "cube"' in kernel_of(body).mlir()
    assert "square" not in kernel_of(body).cpp()
    np.testing.assert_array_equal(result_of(body), X @ X)


def test_launch_lists_the_hidden_parameters():
    @pto.jit
    def kernel(x: pto.In(pto.f16, "n"), scale: float):
        pto.grid(3)
        pto.workspace((2, 16), pto.f32)
        pto.flag("cube").set()

    found = [(each.role, each.dtype.name, each.shape) for each in kernel.launch(n=5).parameters]
    assert found == [
        ("in", "float16", (5,)),
        ("scalar", "float32", ()),
        ("workspace", "float32", (3, 2, 16)),
        ("ffts", "int64", (1,)),
    ]


def test_what_a_kernel_leaves_unwritten_is_nan():
    assert np.isnan(kernel_of(lambda x, y: pto.copy(pto.load(x[0]), y[0]))(X)[1:]).all()


def test_a_trace_range_shows_on_the_cores_that_work_in_it_and_leaves_no_cpp():
    def body(x, y):
        with pto.trace("product", 7):
            a = pto.load(x[:16, :16], "mat")
            y[:16, :16] = a @ a
        with pto.trace("copy"):
            y[16 + pto.lane()] = pto.load(x[0])

    slices = kernel_of(body).profile(X)._timeline.slices
    ranges = {(each.name, each.core) for each in slices if each.kind == "range"}
    assert ranges == {("product", "cube"), ("copy", "vector0"), ("copy", "vector1")}
    assert "trace" not in kernel_of(body).cpp()


def test_the_manual_lists_the_public_names_and_its_example_runs(tmp_path, capsys):
    manual = "".join((ROOT / "docs" / f"{page}.md").read_text() for page in ("lang", "lang-tools", "simt"))
    assert set(re.findall(r"\bpto\.(\w+)", manual)) >= set(pto.__all__)
    (script := tmp_path / "first.py").write_text(re.search(r"```python\n(.*?)```", manual, re.S)[1])
    runpy.run_path(str(script))
    assert "void softmax(" in capsys.readouterr().out
