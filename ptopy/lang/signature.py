"""A kernel's parameters, and how the arguments of one use fix its sizes."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from ptopy.diagnostics import CompileError, either
from ptopy.lang.dtypes import spelling
from ptopy.lang.foreign import as_array
from ptopy.lang.formulas import Formula
from ptopy.lang.places import Place, described, mistake, user_frames
from ptopy.lang.scalars import static_size
from ptopy.sim.dtypes import numpy_dtype

_ANNOTATIONS = (
    "pto.In(dtype, *shape) or pto.Out makes a tensor and pto.f32 or pto.i32 a scalar; "
    "compile-time parameters go after *"
)


class Dynamic(str):
    """The name of a size that the C++ takes at run time, so that one kernel serves all from 1 to `most`."""

    most: int | None

    def __new__(cls, name: str, *, most: int | None = None) -> Self:
        if not isinstance(name, str) or not name.isascii() or not name.isidentifier():
            raise mistake(f"expected a name of ASCII letters and digits for the size, got {described(name)}")
        made = super().__new__(cls, name)
        made.most = None if most is None else static_size(most, "most")
        return made


def _sizes(given: Sequence[int | str], what: str) -> list[int | str]:
    sizes = [each if isinstance(each, str) else static_size(each, what) for each in given]
    if not sizes or not all(each.isidentifier() for each in sizes if isinstance(each, str)):
        raise mistake("expected one integer or one name for each axis", 'as in pto.In(pto.f32, "n", 64)')
    return sizes


class In:
    """Annotates a tensor that the kernel reads: `x: pto.In(pto.f16, "rows", 128)`.

    A name stands for the same size wherever it appears, and for the keyword parameter of that name.
    `strides`, in elements, are sizes too. Without them the tensor is dense.
    """

    role: ClassVar[str] = "in"

    def __init__(self, dtype: Any, *shape: int | str, strides: Sequence[int | str] | None = None) -> None:
        self.dtype = spelling(dtype)
        self.shape = _sizes(shape, "an extent")
        if strides is not None and (not isinstance(strides, tuple | list) or len(strides) != len(shape)):
            raise mistake(f"expected {len(shape)} strides, one for each axis, got {described(strides)}")
        self.strides = [] if strides is None else _sizes(strides, "a stride")


class Out(In):
    """Annotates a tensor that the kernel may write. A call makes it unless it is given, and returns it."""

    role = "out"


def _evaluated_signature(function: Callable[..., object], place: Place) -> inspect.Signature:
    """A postponed annotation is text, which may name the variables beside the definition."""
    try:
        return inspect.signature(function, eval_str=True, locals=dict(next(user_frames()).f_locals))
    except NameError as problem:
        raise mistake(f"cannot evaluate an annotation: {problem}", "", place) from None
    except CompileError as problem:
        problem.diagnostics[0].location = place.where
        raise


def _declared(parameter: inspect.Parameter, place: Place, needs_type: bool) -> Any:
    annotation = parameter.annotation
    is_plain = parameter.default is parameter.empty and parameter.kind <= parameter.POSITIONAL_OR_KEYWORD
    if is_plain and isinstance(annotation, In):
        return annotation
    if not needs_type:
        return None
    if not is_plain or any(annotation is each for each in (parameter.empty, In, Out, np.ndarray)):
        raise mistake(
            f"the parameter '{parameter.name}' needs an annotation with a type, and no default",
            _ANNOTATIONS,
            place,
        )
    return spelling(np.float32 if annotation is float else np.int64 if annotation is int else annotation)


class Signature:
    """Positional parameters exist at run time: tensors, and scalars. Keyword-only ones are compile-time."""

    def __init__(self, function: Callable[..., Any], place: Place, *, needs_types: bool) -> None:
        self.name = function.__name__
        self.declared: dict[str, Any] = {}  # an `In`, the element type of a scalar, or None
        self.defaults: dict[str, Any] = {}
        self.python = _evaluated_signature(function, place)
        for name, each in self.python.parameters.items():
            if each.kind is each.KEYWORD_ONLY and isinstance(each.annotation, In):
                raise mistake(f"the tensor '{name}' must stand before *", _ANNOTATIONS, place)
            if each.kind is each.KEYWORD_ONLY:
                self.defaults[name] = each.default
            else:
                self.declared[name] = _declared(each, place, needs_types)
        tensors = [each for each in self.declared.values() if isinstance(each, In)]
        names = [n for each in tensors for n in (*each.shape, *each.strides) if isinstance(n, str)]
        self.sizes = list(dict.fromkeys(map(str, names)))
        self.dynamic: dict[str, int | None] = {}  # the most that each can be
        for size in (each for each in names if isinstance(each, Dynamic)):
            self.dynamic[str(size)] = min(filter(None, (size.most, self.dynamic.get(size))), default=None)
        for name in self.sizes:
            if name in self.declared or (name in self.dynamic and name in self.defaults):
                kind = "run-time" if name in self.declared else "compile-time"
                raise mistake(
                    f"'{name}' names both a size and a {kind} parameter",
                    "read the size from .shape; it is known at run time if it is a pto.Dynamic",
                    place,
                )

    def bind(self, arguments: Sequence[object], keywords: Mapping[str, object]) -> Binding:
        if len(arguments) > len(self.declared):
            raise mistake(f"{self.name} takes at most {len(self.declared)} arguments, got {len(arguments)}")
        given = dict(zip(self.declared, arguments, strict=False))
        for name in keywords:
            if name in given:
                raise mistake(f"{self.name} got '{name}' twice")
            if name not in (*self.declared, *self.defaults, *self.sizes):
                known = list(dict.fromkeys([*self.defaults, *self.sizes, *self.declared]))
                raise mistake(
                    f"{self.name} has no parameter or size '{name}'",
                    f"it has {either(known)}" if known else "",
                )
        given |= {name: value for name, value in keywords.items() if name in self.declared}
        given = {name: as_array(name, value) for name, value in given.items()}
        return Binding(self, given, {name: value for name, value in keywords.items() if name not in given})


class Binding:
    """The arguments of one use, the sizes that they give, and the compile-time values."""

    def __init__(self, signature: Signature, given: dict[str, Any], settings: dict[str, Any]) -> None:
        self._signature = signature
        self.given = {name: value for name, value in given.items() if value is not None}
        tensors = {name: each for name, each in signature.declared.items() if isinstance(each, In)}
        sources = dict.fromkeys(settings, "the keyword")
        for name in tensors:
            if name in self.given:
                _learn_sizes(name, tensors[name], self.given[name], settings, sources)
        self._settings = settings = signature.defaults | settings
        for name, tensor in tensors.items():
            if name in self.given or isinstance(tensor, Out):
                self._assume_dense(tensor)
        self.constants = {name: self._setting(name) for name in signature.defaults}
        self.dynamic = {name: settings[name] for name in signature.dynamic if name in settings}

    def _assume_dense(self, tensor: In) -> None:
        """Where no array tells a stride: for an output that is made, or an axis of one element."""
        span = 1
        for size, step in reversed(list(zip(tensor.shape, tensor.strides, strict=False))):
            stride = self._settings.setdefault(step, span) if isinstance(step, str) else step
            extent = self._settings.get(size) if isinstance(size, str) else size
            if not isinstance(extent, int) or not isinstance(stride, int):
                return
            span = max(span, extent * stride)

    def _setting(self, name: str) -> Any:
        if self._settings.get(name, inspect.Parameter.empty) is inspect.Parameter.empty:
            raise self.missing(name)
        return self._settings[name]

    def missing(self, name: str) -> CompileError:
        return mistake(
            f"{self._signature.name} needs a value for '{name}'", f"pass {name}=..., or an array that has it"
        )

    def extents(self, sizes: Sequence[int | str]) -> tuple[int | Formula, ...]:
        return tuple(
            size
            if isinstance(size, int)
            else Formula(str(size))
            if size in self._signature.dynamic
            else static_size(self._setting(size), f"'{size}'")
            for size in sizes
        )


def _learn_sizes(
    name: str, declared: In, array: object, sizes: dict[str, object], sources: dict[str, str]
) -> None:
    wanted = numpy_dtype(declared.dtype)
    if not hasattr(array, "shape") or not hasattr(array, "dtype"):
        raise mistake(f"expected an array for '{name}', got {described(array)}")
    if array.dtype != wanted:
        raise mistake(f"expected '{name}' to hold {wanted}, got {array.dtype}")
    if len(array.shape) != len(declared.shape):
        raise mistake(
            f"expected '{name}' to have the shape {tuple(declared.shape)}, got {tuple(array.shape)}"
        )

    def learn(size: int | str, found: int | None, axis: int, what: str) -> None:
        if found is None:
            return
        expected = sizes.setdefault(str(size), found) if isinstance(size, str) else size
        if expected != found:
            why = f", which is '{size}' from {sources[size]}" if isinstance(size, str) else ""
            raise mistake(
                f"expected axis {axis} of '{name}' to have {what.format(expected)}{why}, got {found}"
            )
        sources.setdefault(str(size), f"'{name}'")

    for axis, (size, found) in enumerate(zip(declared.shape, array.shape, strict=True)):
        learn(
            size,
            found if found is None else static_size(found, f"axis {axis} of '{name}'"),
            axis,
            "{} elements",
        )
    if declared.strides and isinstance(array, np.ndarray):
        for axis, (size, found) in enumerate(zip(declared.strides, _strides_of(name, array), strict=True)):
            learn(size, found, axis, "the stride {}")


def are_apart(array: NDArray[Any]) -> bool:
    """Whether its elements are aligned, and each axis steps forwards over all that the finer ones span."""
    reach = array.itemsize
    for stride, extent in sorted(zip(array.strides, array.shape, strict=True)):
        if extent > 1 and (stride < reach or stride % array.itemsize):
            return False
        reach += (extent - 1) * stride
    return True


def _strides_of(name: str, array: NDArray[Any]) -> list[int | None]:
    """In elements. An axis of one element has none."""
    if not are_apart(array):
        raise mistake(
            f"the elements of '{name}' overlap, run backwards or are not aligned: its strides are "
            f"{array.strides} bytes",
            "pass np.ascontiguousarray of it",
        )
    return [s // array.itemsize if n > 1 else None for s, n in zip(array.strides, array.shape, strict=True)]
