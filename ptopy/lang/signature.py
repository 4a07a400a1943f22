"""A kernel's parameters, and how the arguments of one use fix its sizes."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from ptopy.diagnostics import either
from ptopy.lang.dtypes import spelling
from ptopy.lang.places import Place, described, mistake
from ptopy.lang.scalars import static_size
from ptopy.sim.dtypes import numpy_dtype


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


class Signature:
    """Positional parameters exist at run time: tensors, and scalars. Keyword-only ones are compile-time."""

    def __init__(self, function: Callable[..., Any], place: Place, *, needs_types: bool) -> None:
        self.name = function.__name__
        self.declared: dict[str, Any] = {}  # an `In`, the element type of a scalar, or None
        self.defaults: dict[str, Any] = {}
        self.python = inspect.signature(function, eval_str=True)
        for name, each in self.python.parameters.items():
            if each.kind is each.KEYWORD_ONLY:
                self.defaults[name] = each.default
            elif isinstance(each.annotation, In) and each.default is each.empty:
                self.declared[name] = each.annotation
            elif not needs_types:
                self.declared[name] = None
            elif each.annotation is each.empty or each.default is not each.empty:
                raise mistake(
                    f"the parameter '{name}' needs an annotation and no default",
                    "pto.In or pto.Out makes a tensor and pto.f32 or pto.i32 a scalar; "
                    "compile-time parameters go after *",
                    place,
                )
            else:
                self.declared[name] = spelling(
                    {float: np.float32, int: np.int64}.get(each.annotation, each.annotation)
                )

    def bind(self, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Binding:
        if len(arguments) > len(self.declared):
            raise mistake(f"{self.name} takes at most {len(self.declared)} arguments, got {len(arguments)}")
        given = dict(zip(self.declared, arguments, strict=False))
        sizes = [
            n
            for each in self.declared.values()
            if isinstance(each, In)
            for n in each.shape
            if isinstance(n, str)
        ]
        for name in keywords:
            if name in given:
                raise mistake(f"{self.name} got '{name}' twice")
            if name not in (*self.declared, *self.defaults, *sizes):
                known = list(dict.fromkeys([*self.defaults, *sizes, *self.declared]))
                raise mistake(
                    f"{self.name} has no parameter or size '{name}'",
                    (known and f"it has {either(known)}") or "",
                )
        given |= {name: value for name, value in keywords.items() if name in self.declared}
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
        needed = [
            *signature.defaults,
            *(n for each in tensors.values() for n in each.shape if isinstance(n, str)),
        ]
        for name in needed:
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


def _learn_sizes(name: str, declared: In, array: Any, sizes: dict[str, Any], sources: dict[str, str]) -> None:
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
