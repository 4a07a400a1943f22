"""Matrix products on the Cube core, and sums of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ptopy.diagnostics import either
from ptopy.dialects.utils.editing import erase
from ptopy.dialects.utils.traversal import users
from ptopy.lang import scalars
from ptopy.lang.control import Branch
from ptopy.lang.copies import copy, load
from ptopy.lang.dtypes import BYTE_FLOATS
from ptopy.lang.elementwise import add
from ptopy.lang.handover import to_cube
from ptopy.lang.indexing import most, same_shape, shape_text
from ptopy.lang.placement import Choice, Retrace, choice_at, site_here
from ptopy.lang.places import described, mistake
from ptopy.lang.scales import bias_table, mx_table
from ptopy.lang.tensors import Tensor
from ptopy.lang.tiles import Array, Tile, current, expect_array, expect_tile, new_tile, on_vector
from ptopy.lang.tracer import METHODS, emit_in_order, tracer
from ptopy.lang.transfers import fits_mat
from ptopy.target import DTYPES, Space


class _Product(NamedTuple):
    name: str
    factors: Sequence[object]

    def start(self, result: Tile, bias: Tile | None = None) -> Operation:
        extra = [] if bias is None else [bias]
        return emit_in_order(self.name + ".bias" * len(extra), [*self.factors, *extra, result])  # type: ignore[no-any-return]

    def add_to(self, result: Tile) -> None:
        emit_in_order(f"{self.name}.acc", [result, *self.factors, result])


class Products(dict[Operation, _Product]):
    """Those that made a new tile. `repeated` have since been added to a sum."""

    def __init__(self) -> None:
        self.repeated: set[Operation] = set()

    def remove_repeated(self, function: FuncOp) -> None:
        for op in [each for each in self.repeated if function.is_ancestor(each)]:
            self.repeated.remove(op)
            if users(op.operands[-1]) == [op]:
                erase(op)


def _operand(given: object, space: Space) -> Array:
    if isinstance(given, Tensor):
        return load(given, "mat") if fits_mat(given.matrix()) else load(given, pad=0)
    found = on_vector(given)
    is_in_vec = isinstance(found, Array) and found.type.space is Space.VEC
    return found if is_in_vec else expect_tile(found, Space.MAT, space)


def _factor(given: Any, space: Space) -> Tile:
    if given.type.space is Space.VEC:
        return to_cube(given, space)
    if given.type.space is space:
        return given  # type: ignore[no-any-return]
    shape = most(given.shape[0]), most(given.shape[1])
    copy(given.alias(given.ir(), shape), moved := new_tile(shape, given.type.dtype, space))
    return moved


def matmul(
    a: Any, b: Any, *, out: Any = None, accumulate: Any = False, bias: Any = None, scales: Any = None
) -> Tile:
    """`a @ b` in acc, as f32 or i32. Each factor is a tile, or a slice of a tensor.

    With `accumulate`, which may be a run-time condition, the product is added to `out`. Otherwise it is
    added to `bias`, a slice of a tensor. `scales` are those of `a` and `b` in an MX product.
    """
    a, b = _operand(a, Space.LEFT), _operand(b, Space.RIGHT)
    (rows, inner), (depth, cols) = ([most(extent) for extent in each.shape] for each in (a, b))
    if inner != depth:
        raise mistake(f"cannot multiply the shapes {shape_text(a.shape)} and {shape_text(b.shape)}")
    known = ["f16", "bf16", "f32", "i8", *BYTE_FLOATS * tracer().arch.is_a5]
    if not {a.type.dtype, b.type.dtype} <= set(known):
        raise mistake(f"expected factors of {either(known)}, got {a.type.dtype} and {b.type.dtype}")
    adds, out = scalars.condition(accumulate), current(out)
    if out is None and adds is not False:
        raise mistake("accumulate needs out=, the tile to add to")
    if bias is not None and adds is True:
        raise mistake(
            "a bias starts a sum, so it would be lost with accumulate=True", "give it to the first product"
        )
    shape, dtype = (rows, cols), "f32" if DTYPES[a.type.dtype].is_float else "i32"
    if out is not None and not (same_shape(expect_array(out).shape, shape) and out.type.dtype == dtype):
        raise mistake(f"the product is {shape_text(shape)} {dtype}, so it cannot go into {out!r}")
    is_new = out is None or out.type.space is Space.VEC
    result = new_tile(shape, dtype, Space.ACC) if is_new else expect_tile(out, Space.ACC)
    product = _product(_factor(a, Space.LEFT), _factor(b, Space.RIGHT), scales)
    if out is None:
        op = product.start(result, None if bias is None else bias_table(bias, result))
        result.site = site_here("product")
        if bias is None:
            tracer().part(Products)[op] = product
        return on_vector(result) if choice_at(result.site) else result
    if is_new:
        return _into_vec(product, result, out, adds, bias)
    result.check_writable()
    branch = Branch(adds)
    with branch.then():
        product.add_to(result)
    with branch.otherwise():
        product.start(result, None if bias is None else bias_table(bias, result))
    return result


def _product(left: Tile, right: Tile, scales: object) -> _Product:
    if scales is None:
        return _Product("pto.tmatmul", (left, right))
    if not isinstance(scales, tuple | list) or len(scales) != 2:
        raise mistake(f"expected the scales of both factors, got {described(scales)}")
    return _Product("pto.tmatmul.mx", (left, mx_table(scales[0], left), right, mx_table(scales[1], right)))


def _into_vec(product: _Product, result: Tile, out: Tile, adds: Any, bias: object) -> Tile:
    _keep_in_acc(out)
    branch = Branch(adds if bias is not None else True)
    with branch.then():
        product.start(result)
    with branch.otherwise():
        product.start(result, None if bias is None else bias_table(bias, result))
    result.site = site_here("product")
    addend, branch = on_vector(result), Branch(adds)
    with branch.then():
        add(out, addend, out=out)
    with branch.otherwise():
        copy(addend, out)
    return out


def _keep_in_acc(total: Array) -> None:
    if total.storage.holds_zeros and total.site is not None and choice_at(total.site) is None:
        raise Retrace({total.site: Choice.ACC})


def add_in_place(given: Array, addend: object) -> Array:
    """`total += a @ b` stays on the Cube core, if the total is there or may as well be."""
    total, last, products = current(given), tracer().scope.block.last_op, tracer().part(Products)
    is_fresh = last is not None and last in products and getattr(addend, "ssa", None) is last.operands[-1]
    if is_fresh and _are_alike(total, expect_array(addend)):
        if total.type.space is Space.ACC:
            total.check_writable()
            products[last].add_to(total)
            products.repeated.add(last)
            return given
        _keep_in_acc(total)
    add(total, addend, out=total)
    return given


def _are_alike(total: Array, addend: Array) -> bool:
    return total is not addend and total.dtype == addend.dtype and same_shape(total.shape, addend.shape)


def clear(total: Tile) -> None:
    """Nothing but a product writes acc, so this one has factors of zeros."""
    dtype, depth = ("f16", 16) if total.type.dtype == "f32" else ("i8", 32)
    factors = [
        new_tile(shape, dtype, Space.MAT) for shape in ((total.shape[0], depth), (depth, total.shape[1]))
    ]
    for factor in factors:
        emit_in_order("pto.texpands", [scalars.as_type(0, dtype), factor])
    matmul(*factors, out=total)


METHODS.update(matmul=matmul, add_in_place=add_in_place, clear=clear)
