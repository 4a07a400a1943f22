"""`pto.op`: any op of the dialect, by the name and the fields that docs/ops.md gives it."""

import math
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, SSAValue
from xdsl.utils.exceptions import VerifyException

from ptopy.diagnostics import CompileError, Source, either
from ptopy.dialects.context import op_class
from ptopy.dialects.pto.base import PtoOp
from ptopy.dialects.pto.launch import GetSubblockIdxOp
from ptopy.dialects.utils.attributes import dtype_of, scalar_type
from ptopy.dialects.utils.fields import FIELDS, WRITE, Field
from ptopy.dialects.utils.traversal import ops_of
from ptopy.lang import scalars
from ptopy.lang.dtypes import spelling
from ptopy.lang.lanes import lanes, once
from ptopy.lang.places import described, mistake
from ptopy.lang.tensors import Tensor
from ptopy.lang.tiles import Array, current
from ptopy.lang.tracer import Value, add, tracer
from ptopy.sim.launch import joins_blocks
from ptopy.sim.meanings import meaning_of
from ptopy.syntax import parse_source
from ptopy.target import Core


def op(name: str, /, *operands: object, **fields: Any) -> Any:
    """Append the op `name`. The operands that it always has may come first, in order; the rest go by name.

    A result's type is given under its name, as an element type or as IR. The op's results are returned.
    """
    cls = op_class(f"pto.{name.removeprefix('pto.')}") if isinstance(name, str) else None
    if cls is None or not issubclass(cls, PtoOp) or FIELDS[cls].regions:
        raise mistake(f"expected the name of a pto op that has no region, got {described(name)}")
    known = FIELDS[cls]
    if cls is GetSubblockIdxOp:
        lanes().note_mode(by_hand=True)
    required = [field.name for field in known.operands if field.least]
    by_key = {prop.key: own for own, prop in known.properties.items()}
    fields = {by_key.get(key, key): value for key, value in fields.items() if value is not None}
    if len(operands) > len(required) or fields.keys() & set(required[: len(operands)]):
        raise mistake(f"{cls.name} takes ({', '.join(required)}) once each, and the rest by name")
    fields |= dict(zip(required, operands, strict=False))
    for unknown in fields.keys() - {*known.by_name, *by_key.values()}:
        raise mistake(
            f"{cls.name} has no field '{unknown}'",
            f"it has {either([*known.by_name, *by_key, '']).removesuffix(' or ')}",
        )
    given = {field.name: _listed(fields[field.name]) for field in known.operands if field.name in fields}
    tiles = [each for values in given.values() for each in values if isinstance(each, Array)]
    stores = any(
        isinstance(x, Tensor) and _is_written(known.by_name[key]) for key in given for x in given[key]
    )
    with once() if stores and not any(field.least for field in known.results) else nullcontext():
        for key, values in given.items():
            fields[key] = [_operand(known.by_name[key], each, tiles) for each in values]
        fields |= {field.name: _type(fields[field.name]) for field in known.results if field.name in fields}
        try:
            made = cls(**fields)
        except (TypeError, ValueError, VerifyException) as problem:
            raise mistake(f"cannot make {cls.name}: {problem}") from None
        add(made)
    lanes().has_raw_signals |= joins_blocks(made) or bool(
        (meaning := meaning_of(cls)) and meaning.crosses_cores
    )
    for tile in tiles if made.results else ():  # a result may be a view, through which it is written unseen
        tile.storage.written_at = math.inf
    results = [scalars.wrap(each) if dtype_of(each.type) else Value(each) for each in made.results]
    return results[0] if len(results) == 1 else tuple(results) or None


def _listed(given: object) -> list[Any]:
    return [current(each) for each in (given if isinstance(given, list | tuple) else [given])]


def _is_written(field: Field) -> bool:
    return bool(field.constraint.effect & WRITE)


def _operand(field: Field, given: Any, tiles: Sequence[Array]) -> SSAValue:
    if isinstance(given, Tensor | Array) and _is_written(field):
        given.check_writable()
    if isinstance(given, Value):
        return given.ir()
    if isinstance(given, Tensor):
        given.access(tiles[0].type.space.core if tiles else Core.VECTOR, writes=_is_written(field))
        if field.constraint.accepts(given.pointer.ssa.type):
            return given.start()
        return (
            given.matrix().view()
            if len(given.shape) == 1 and given.matrix().has_runs
            else given.window(given.strides)
        )
    dtypes = [*(tile.type.dtype for tile in tiles[:1]), "index", "i32", "i64", "f32", "i1"]
    for dtype in dtypes if scalars.is_number(given) else ():
        is_exact = "f" in dtype or scalars.kind_of(scalars.number(given)) != scalars.FLOAT
        if is_exact and field.constraint.accepts(scalar_type(dtype)):
            return scalars.as_type(given, dtype)
    raise mistake(f"expected {field.name} to be {field.constraint.description}, got {described(given)}")


def _type(given: object) -> Attribute:
    if not isinstance(given, str):
        return scalar_type(spelling(given))  # type: ignore[no-any-return]
    try:
        module = parse_source(Source(f"func.func private @typed({given})"), tracer().arch.name)
    except CompileError as problem:
        raise mistake(f"cannot read the type {given!r}: {problem.diagnostics[0].message}") from None
    inputs = [each for function in ops_of(module, FuncOp) for each in function.function_type.inputs]
    if len(inputs) != 1:
        raise mistake(f"expected one type, got {given!r}")
    return inputs[0]
