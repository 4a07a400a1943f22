"""Lets `xdsl-opt` read the `pto` dialect, run ptopy's passes and print C++."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass
from xdsl.transforms import get_all_passes
from xdsl.universe import Universe
from xdsl.utils.exceptions import DiagnosticException
from xdsl.utils.target import Target

from ptopy.backend.cpp.unit import emit_cpp
from ptopy.diagnostics import CompileError
from ptopy.dialects.context import pto_dialect
from ptopy.dialects.verifier import verify
from ptopy.passes.base import PassContext
from ptopy.passes.manager import run_steps
from ptopy.passes.options import Options
from ptopy.passes.registry import PASS_MODULES
from ptopy.passes.spec import parse_steps
from ptopy.syntax.memref_upgrade import upgrade_memrefs


@contextmanager
def _verified(module: ModuleOp) -> Iterator[None]:
    try:
        upgrade_memrefs(module)
        verify(module)
        yield
    except CompileError as problem:
        raise DiagnosticException(str(problem)) from None


def _pass(name: str, exported_as: str) -> type[ModulePass]:
    def apply(self: ModulePass, ctx: Context, op: ModuleOp) -> None:
        own = PassContext(Options(sync="insert"))
        with _verified(op):
            run_steps(parse_steps(name, own.options), op, own)

    return type("PtopyPass", (ModulePass,), {"name": exported_as, "apply": apply})


class CppTarget(Target):
    name = "pto-cpp"

    def emit(self, ctx: Context, module: ModuleOp, output: IO[str]) -> None:
        with _verified(module):
            output.write(emit_cpp(module))


# xDSL has a `cse` and a `canonicalize` of its own.
_EXPORTED = {f"pto-{name}" if name in get_all_passes() else name: name for name in PASS_MODULES}

UNIVERSE = Universe(
    all_dialects={"pto": pto_dialect},
    all_passes={exported: partial(_pass, name, exported) for exported, name in _EXPORTED.items()},
    all_targets={CppTarget.name: lambda: CppTarget},
)
