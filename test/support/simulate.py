"""Numeric tests of one op.

out = run_op(
    "pto.tadd ins(%a, %b : $a, $b) outs(%d : $d)",
    a=tile(x), b=tile(y), d=tile(np.zeros_like(x)),
)
assert (out["d"] == x + y).all()
"""

from __future__ import annotations

from string import Template
from typing import Any, NamedTuple

import numpy as np

from ptopy.dialects.pto.tile_type import TileBufType
from ptopy.sim import run
from ptopy.sim.dtypes import Array, numpy_dtype
from ptopy.sim.values import Memory, Tile
from ptopy.target import DTYPES, Space

_NAMES = {numpy_dtype(name): name for name in reversed(DTYPES) if name != "index" and name[0] != "s"}
_NAMES[numpy_dtype("f8E4M3FN")] = "f8E4M3FN"


class Argument(NamedTuple):
    type: Any
    content: Any


def tile(
    content: Array, space: str = "vec", *, dtype: str = "", valid: Any = None, **options: Any
) -> Argument:
    """A tile of the array's shape. `options` are `blayout`, `slayout`, `fractal`, `pad` and `compact`."""
    if valid is not None:
        options |= {"valid_rows": valid[0], "valid_cols": valid[1]}
    return Argument(
        TileBufType(Space(space), dtype or _NAMES[content.dtype], *content.shape, **options), content
    )


def view(content: Array, *, dtype: str = "") -> Argument:
    """A dense `partition_tensor_view` of the array's shape."""
    shape = "x".join(map(str, content.shape))
    return Argument(f"!pto.partition_tensor_view<{shape}x{dtype or _NAMES[content.dtype]}>", content)


def pointer(content: Array, *, dtype: str = "") -> Argument:
    return Argument(f"!pto.ptr<{dtype or _NAMES[content.dtype]}>", content)


def scalar(number: float, dtype: str) -> Argument:
    return Argument(dtype, number)


def _elements(type_: TileBufType, data: Array) -> tuple[Array, Any]:
    whole = Tile(type_, Memory("", type_.space, None), 0, type_.shape)
    return whole.elements(data.view(np.uint8), data.dtype)


def _laid_out(argument: Argument) -> Any:
    type_, content = argument
    if not isinstance(type_, TileBufType):
        return content.copy() if isinstance(content, np.ndarray) else content
    data = np.zeros(type_.size // content.itemsize, content.dtype)
    array, index = _elements(type_, data)
    array[index] = content
    return data


def run_op(body: str, arch: str = "a3", **arguments: Argument) -> dict[str, Any]:
    """Run lines of IR in which `%name` is each argument and `$name` its type.

    The result holds each argument afterwards, tiles as whole matrices. The inputs are left as they were.
    """
    types = {name: str(argument.type) for name, argument in arguments.items()}
    parameters = ", ".join(f"%{name}: {type_}" for name, type_ in types.items())
    contents = {name: _laid_out(argument) for name, argument in arguments.items()}
    text = f"func.func @kernel({parameters}) {{\n{Template(body).substitute(types)}\nreturn\n}}"
    run(text, *contents.values(), arch=arch)
    for name, (type_, _) in arguments.items():
        if isinstance(type_, TileBufType):
            array, index = _elements(type_, contents[name])
            contents[name] = array[index].copy()
    return contents
