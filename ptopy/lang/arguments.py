"""What the simulator is given for the parameters of a launch."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ptopy.lang.foreign import like
from ptopy.lang.launch import Launch, Parameter, known
from ptopy.lang.places import described, mistake
from ptopy.lang.signature import are_apart


def given_for(parameter: Parameter, given: Mapping[str, Any]) -> Any:
    """The caller's number, or the memory of the caller's array; None if there is none."""
    if parameter.role == "size":
        return parameter.value
    found = given.get(parameter.name) if parameter.role in ("in", "out", "scalar") else None
    if found is not None and parameter.role == "scalar":
        return checked_scalar(parameter, found)
    if isinstance(found, np.ndarray) and parameter.strides:
        return as_strided(found, (_span(parameter),), (found.itemsize,))
    return found


def values_for(launch: Launch, given: Mapping[str, Any], needs_inputs: bool) -> list[Any]:
    values = [_value(each, given_for(each, given), needs_inputs) for each in launch.parameters]
    arrays = [
        (it, _shaped(it, value)) for it, value in zip(launch.parameters, values, strict=True) if it.shape
    ]
    for parameter, array in arrays:
        if parameter.role == "out" and not are_apart(array):
            raise mistake(
                f"the elements of '{parameter.name}' would overlap: it has the shape {array.shape} and the "
                f"strides {parameter.strides}",
                "give it strides of its own",
            )
    for (one, first), (other, second) in combinations(arrays, 2):
        if "out" in (one.role, other.role) and np.shares_memory(first, second):
            raise mistake(
                f"'{one.name}' and '{other.name}' share memory, but the compiler takes them to be apart",
                "to work in place, read and write one pto.Out",
            )
    return values


def outputs_of(launch: Launch, values: Sequence[Any], given: Mapping[str, Any]) -> Any:
    """The caller's own, or else tensors of the library that the arguments are from."""
    outputs = [
        like(_shaped(each, value), given.values()) if given.get(each.name) is None else given[each.name]
        for each, value in zip(launch.parameters, values, strict=True)
        if each.role == "out"
    ]
    return outputs[0] if len(outputs) == 1 else tuple(outputs) or None


def _span(parameter: Parameter) -> int:
    """The elements from a tensor's first to its last."""
    shape = known(parameter.shape)
    if not parameter.strides:
        return math.prod(shape)
    return 1 + sum(
        (extent - 1) * stride for extent, stride in zip(shape, known(parameter.strides), strict=True)
    )


def _shaped(parameter: Parameter, memory: Any) -> Any:
    if not parameter.strides:
        return memory
    return as_strided(memory, known(parameter.shape), [n * memory.itemsize for n in known(parameter.strides)])


def _value(parameter: Parameter, given: Any, needs_inputs: bool) -> Any:
    if given is None and (parameter.role == "scalar" or (parameter.role == "in" and needs_inputs)):
        raise mistake(f"the argument '{parameter.name}' is missing")
    if given is None:  # all bits set is NaN or -1, which shows what the kernel leaves unwritten
        byte = 0 if parameter.role == "in" else 255
        memory = np.full(_span(parameter) * parameter.dtype.itemsize, byte, np.uint8).view(parameter.dtype)
        return memory if parameter.strides else memory.reshape(known(parameter.shape))
    if parameter.role == "out" and not (isinstance(given, np.ndarray) and given.flags.carray):
        raise mistake(
            f"expected a contiguous array that can be written for '{parameter.name}'",
            "pto.Out takes strides= for one that is not contiguous",
        )
    return np.ascontiguousarray(given) if parameter.role == "in" else given


def checked_scalar(parameter: Parameter, given: Any) -> Any:
    number = given.item() if isinstance(given, np.ndarray | np.generic) and given.size == 1 else given
    if parameter.dtype.kind in "iu":
        limits = np.iinfo(parameter.dtype)
        fits = isinstance(number, int) and limits.min <= number <= limits.max
    else:
        fits = isinstance(number, int | float)
    if not fits:
        raise mistake(
            f"expected a number that {parameter.dtype} holds for '{parameter.name}', got {described(given)}"
        )
    return number
