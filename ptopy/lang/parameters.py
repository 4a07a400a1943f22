"""The stand-ins that an entry's Python is called with."""

from __future__ import annotations

import math
from typing import Any

from ptopy.dialects.utils.attributes import scalar_type
from ptopy.lang import scalars
from ptopy.lang.dtypes import spelling
from ptopy.lang.formulas import Formula
from ptopy.lang.guards import require_at_most
from ptopy.lang.launch import Parameter, Requests
from ptopy.lang.places import Place, at_place, mistake
from ptopy.lang.scalars import Scalar
from ptopy.lang.signature import Binding, In, Signature
from ptopy.lang.tensors import Tensor
from ptopy.lang.tracer import DeviceValue, Value, tracer
from ptopy.sim.dtypes import numpy_dtype


def parameters_of(signature: Signature, binding: Binding, place: Place) -> list[DeviceValue]:
    """The C++ takes the dynamic sizes after those that the function declares."""
    requests: Requests = tracer().part(Requests)
    made = [_parameter(name, declared, binding) for name, declared in signature.declared.items()]

    def value(parameter: Parameter, given: DeviceValue) -> DeviceValue:
        if not isinstance(given, Value):
            return given
        shape, strides = (
            [sizes[each.symbol] if isinstance(each, Formula) else each for each in extents or ()]
            for extents in (parameter.shape, parameter.strides)
        )
        return Tensor(given, parameter.name, shape, strides, writable=parameter.role == "out")

    with at_place(place):
        sizes = {name: _size(name, limit) for name, limit in signature.dynamic.items()}
        return list(map(value, requests.parameters, made))


def _parameter(name: str, declared: Any, binding: Binding) -> DeviceValue:
    requests: Requests = tracer().part(Requests)
    if isinstance(declared, In):
        shape, strides = binding.extents(declared.shape), binding.extents(declared.strides)
        return requests.pointer(name, declared.role, declared.dtype, shape, strides or None)
    if declared is None:
        raise mistake(f"'{name}' has no annotation, so this kernel module compiles only where it is called")
    return _scalar(Parameter(name, "scalar", numpy_dtype(declared), ()), scalars.UNBOUNDED)


def _scalar(parameter: Parameter, bounds: scalars.Bounds) -> Scalar:
    tracer().part(Requests).parameters.append(parameter)
    made = scalars.wrap(
        tracer().entry.parameter(scalar_type(spelling(parameter.dtype)), parameter.name), bounds
    )
    if made.kind == scalars.INTEGER and parameter.name.isascii():
        next(iter(made.terms)).formula = Formula(parameter.name)
    return made


def _size(name: str, limit: int | None) -> Scalar:
    size = _scalar(Parameter(name, "size", numpy_dtype("i64"), (), most=limit), (1, limit or math.inf))
    if limit:  # the tiles have no room for more
        given = scalars.wrap(tracer().entry.function.args[-1])
        require_at_most(given, limit, [f"'{name}' is declared to be at most {limit}, got ", given])
    return size
