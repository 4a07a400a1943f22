"""Handles that are passed on: by calls, yields, branches and selects.

Each goes as a pointer and then as an `index` for each extent that its type leaves open. A view also has
one for each stride.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from xdsl.dialects.arith import SelectOp
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, FunctionType
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Block, BlockArgument, Operation, SSAValue

from ptopy.dialects.pto.functions import is_entry
from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.dialects.pto.types import PtrType, ViewType
from ptopy.dialects.utils.attributes import INDEX_TYPE
from ptopy.dialects.utils.editing import replace_uses
from ptopy.dialects.utils.fields import SEGMENT_SIZES, segment, segment_sizes
from ptopy.dialects.utils.locations import op_error
from ptopy.passes.vpto.expand.expansion import Expansion
from ptopy.passes.vpto.expand.handles import Tile, View


def is_handle(type_: Attribute) -> bool:
    return isinstance(type_, TileBufType | ViewType)


def _stated(type_: TileBufType | ViewType) -> tuple[int | None, ...]:
    """What the type says of each number that goes with the pointer."""
    return type_.valid_shape if isinstance(type_, TileBufType) else type_.shape + (None,) * len(type_.shape)


def _types(type_: Attribute) -> list[Attribute]:
    if not isinstance(type_, TileBufType | ViewType):
        return [type_]
    return [PtrType(type_.dtype, type_.space), *[INDEX_TYPE] * _stated(type_).count(None)]


def _values(x: Expansion, value: SSAValue) -> list[SSAValue]:
    if isinstance(type_ := value.type, TileBufType):
        tile = x.tile(value)
        pointer, numbers = x.start(tile), list(tile.shape)
    elif isinstance(type_, ViewType):
        view = x.view(value)
        if view.layout != (type_.layout or "nd"):
            note = "pto-infer-layout writes it there"
            raise x.refuse(f"while it hands on a {view.layout} view whose type lacks that layout", note)
        pointer, numbers = view.pointer, [*view.shape, *view.strides]
    else:
        return [value]
    return [pointer, *(n.value() for n, known in zip(numbers, _stated(type_), strict=True) if known is None)]


def _receive(x: Expansion, old: SSAValue, parts: Sequence[SSAValue]) -> None:
    parts[0].name_hint = old.name_hint
    if not isinstance(type_ := old.type, TileBufType | ViewType):
        replace_uses(old, parts[0])
        return
    rest = iter(parts[1:])
    numbers = tuple(x.number(next(rest) if known is None else known) for known in _stated(type_))
    if isinstance(type_, TileBufType):
        x.define(old, Tile(type_, x.address(parts[0]), (numbers[0], numbers[1])))
    else:
        rank = len(type_.shape)
        x.define(old, View(parts[0], type_.dtype, numbers[:rank], numbers[rank:], type_.layout or "nd"))


def receive_arguments(x: Expansion, block: Block) -> list[BlockArgument]:
    """Add the parts of each handle. The result is the old arguments, to be erased once they are unused."""
    old = [argument for argument in block.args if is_handle(argument.type)]
    for argument in old:
        types = enumerate(_types(argument.type), argument.index + 1)
        _receive(x, argument, [block.insert_arg(type_, index) for index, type_ in types])
    return old


def pass_operands(x: Expansion, op: Operation) -> None:
    groups = [_values(x, value) for value in op.operands]
    if (sizes := op.properties.get(SEGMENT_SIZES)) is not None:
        counts = (sum(map(len, groups[segment(op, at)])) for at in range(len(sizes)))  # type: ignore[arg-type]
        op.properties[SEGMENT_SIZES] = segment_sizes(tuple(counts))
    op.operands = [value for group in groups for value in group]


def pass_results(x: Expansion, op: Operation) -> None:
    """Put a copy of the op in front of it, which has its regions and the parts of its results."""
    groups = [_types(each.type) for each in op.results]
    copy = type(op).create(
        operands=op.operands,
        result_types=[type_ for group in groups for type_ in group],
        properties=op.properties,
        attributes=op.attributes,
        regions=[op.detach_region(region) for region in list(op.regions)],
    )
    x.insert(copy)
    for old, (first, end) in zip(op.results, pairwise(accumulate(map(len, groups), initial=0)), strict=True):
        if x.is_original(old):
            _receive(x, old, copy.results[first:end])


def select(x: Expansion, op: SelectOp) -> None:
    pairs = zip(_values(x, op.lhs), _values(x, op.rhs), strict=True)
    parts = [one if one is other else x.insert(SelectOp(op.cond, one, other)).result for one, other in pairs]
    _receive(x, op.result, parts)


def change_signature(function: FuncOp) -> None:
    sides = (function.function_type.inputs.data, function.function_type.outputs.data)
    if is_entry(function) and (wide := [type_ for type_ in sides[0] if len(_types(type_)) > 1]):
        note = "take a pointer, and make the view or the tile inside"
        raise op_error(
            function, f"is an entry, so it cannot gain parameters for the extents of {wide[0]}", note
        )
    for key, side in zip(("arg_attrs", "res_attrs"), sides, strict=True):
        if isinstance(listed := function.properties.get(key), ArrayAttr):
            function.properties[key] = ArrayAttr(
                DictionaryAttr({}) if index else attributes
                for attributes, type_ in zip(listed, side, strict=True)
                for index in range(len(_types(type_)))
            )
    inputs, outputs = ([part for type_ in side for part in _types(type_)] for side in sides)
    function.function_type = FunctionType.from_lists(inputs, outputs)
