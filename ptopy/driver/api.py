"""The public calls of the `ptopy` package."""

from __future__ import annotations

import os
import warnings

from ptopy.diagnostics import CompileError
from ptopy.dialects.builtin import Module
from ptopy.driver.compiler import compile_source
from ptopy.passes.base import PassContext
from ptopy.passes.options import Options, SyncMode
from ptopy.syntax import parse_source, print_ir
from ptopy.syntax.sources import as_source

__all__ = ["CompileError", "compile", "parse", "to_mlir"]


def parse(source: str | os.PathLike[str], *, arch: str | None = None) -> Module:
    """Read and verify IR from a path or from text. The result is an xDSL `ModuleOp`."""
    return parse_source(as_source(source), Options(arch=arch).arch)


def to_mlir(module: Module, *, generic: bool = False) -> str:
    """The module as MLIR 19 prints it."""
    return print_ir(module, generic=generic)


def compile(
    source: str | os.PathLike[str] | Module,
    *,
    arch: str | None = None,
    level: int | None = None,
    sync: SyncMode = "insert",
) -> str:
    """The C++ for a path, text or module. A module is left as it was. Warnings go to `warnings`."""
    ctx = PassContext(Options(arch=arch, level=level, sync=sync))
    cpp = compile_source(as_source(source), ctx)
    for diagnostic in ctx.diagnostics:
        if diagnostic.severity == "warning":
            warnings.warn(str(diagnostic), stacklevel=2)
    return cpp
