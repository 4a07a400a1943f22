"""A kernel's parameters, and how the arguments of one use fix its sizes."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from ptopy.diagnostics import CompileError, either
from ptopy.lang.dtypes import spelling
from ptopy.lang.foreign import as_array
from ptopy.lang.places import Place, described, mistake, user_frames
from ptopy.lang.scalars import static_size
from ptopy.sim.dtypes import numpy_dtype

_ANNOTATIONS = (
    "pto.In(dtype, *shape) or pto.Out makes a tensor and pto.f32 or pto.i32 a scalar; "
    "compile-time parameters go after *"
)


class In:
    """Annotates a tensor that the kernel reads: `x: pto.In(pto.f16, "rows", 128)`.

    A name stands for the same size wherever it appears, and for the keyword parameter of that name.
    """

    role: ClassVar[str] = "in"

    def __init__(self, dtype: Any, *shape: int | str) -> None:
        self.dtype = spelling(dtype)
        self.shape = [each if isinstance(each, str) else static_size(each, "an extent") for each in shape]
        if not shape or not all(each.isidentifier() for each in shape if isinstance(each, str)):
            raise mistake("expected one integer or one name for each axis", 'as in pto.In(pto.f32, "n", 64)')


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
        self.sizes = list(dict.fromkeys(n for each in tensors for n in each.shape if isinstance(n, str)))
        for name in (name for name in self.sizes if name in self.declared):
            raise mistake(
                f"'{name}' names both a size and a run-time parameter",
                "sizes are fixed at compile time: read it from .shape, or put the parameter after *",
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
    """The arguments of one use, the shape of each tensor, and the compile-time values."""

    def __init__(self, signature: Signature, given: dict[str, Any], settings: dict[str, Any]) -> None:
        self.given = {name: value for name, value in given.items() if value is not None}
        tensors = {name: each for name, each in signature.declared.items() if isinstance(each, In)}
        sources = dict.fromkeys(settings, "the keyword")
        for name in tensors:
            if name in self.given:
                _learn_sizes(name, tensors[name], self.given[name], settings, sources)
        settings = signature.defaults | settings
        for name in (*signature.defaults, *signature.sizes):
            if settings.get(name, inspect.Parameter.empty) is inspect.Parameter.empty:
                raise mistake(
                    f"{signature.name} needs a value for '{name}'",
                    f"pass {name}=..., or an array that has it",
                )
        self.constants = {name: settings[name] for name in signature.defaults}
        self.shapes = {
            name: tuple(static_size(settings[n], f"'{n}'") if isinstance(n, str) else n for n in each.shape)
            for name, each in tensors.items()
        }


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
    for axis, (size, found) in enumerate(zip(declared.shape, array.shape, strict=True)):
        static_size(found, f"axis {axis} of '{name}'")
        expected = sizes.setdefault(size, found) if isinstance(size, str) else size
        if expected != found:
            why = f", which is '{size}' from {sources[size]}" if isinstance(size, str) else ""
            raise mistake(f"expected axis {axis} of '{name}' to have {expected} elements{why}, got {found}")
        sources.setdefault(str(size), f"'{name}'")
