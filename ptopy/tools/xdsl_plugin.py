"""Lets `xdsl-opt` read the `pto` dialect, run ptopy's passes and print C++."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Dialect
from xdsl.passes import ModulePass
from xdsl.transforms import get_all_passes
from xdsl.universe import Universe
from xdsl.utils.exceptions import DiagnosticException
from xdsl.utils.target import Target

from ptopy.backend.cpp.unit import emit_cpp
from ptopy.diagnostics import CompileError
from ptopy.dialects import DialectContext, all_op_classes
from ptopy.dialects.builtin import Module
from ptopy.dialects.pto.enums import ENUM_NAMES
from ptopy.dialects.registry import ATTRIBUTE_MODULES, TYPE_MODULES
from ptopy.ir.verifier import verify
from ptopy.passes.base import PassContext
from ptopy.passes.manager import run_steps
from ptopy.passes.options import Options
from ptopy.passes.registry import PASS_MODULES
from ptopy.passes.spec import parse_steps
from ptopy.syntax.interop import adopt, release


def _dialect() -> Dialect:
    ctx = DialectContext()
    attributes = [*map(ctx.get_type, TYPE_MODULES), *map(ctx.get_attr, [*ATTRIBUTE_MODULES, *ENUM_NAMES])]
    return Dialect("pto", [cls for cls in all_op_classes() if cls.name.startswith("pto.")], attributes)


@contextmanager
def _adopted(stock: ModuleOp, ctx: Context) -> Iterator[Module]:
    module = adopt(stock)
    try:
        verify(module)
        yield module
    except CompileError as problem:
        raise DiagnosticException(str(problem)) from None
    finally:
        release(module, stock, ctx)


def _pass(name: str, exported_as: str) -> type[ModulePass]:
    def apply(self: ModulePass, ctx: Context, op: ModuleOp) -> None:
        own = PassContext(Options(sync="insert"))
        with _adopted(op, ctx) as module:
            run_steps(parse_steps(name, own.options), module, own)

    return type("PtopyPass", (ModulePass,), {"name": exported_as, "apply": apply})


class CppTarget(Target):
    name = "pto-cpp"

    def emit(self, ctx: Context, module: ModuleOp, output: IO[str]) -> None:
        with _adopted(module, ctx) as adopted:
            output.write(emit_cpp(adopted))


# xDSL has a `cse` and a `canonicalize` of its own.
_EXPORTED = {f"pto-{name}" if name in get_all_passes() else name: name for name in PASS_MODULES}

UNIVERSE = Universe(
    all_dialects={"pto": _dialect},
    all_passes={exported: partial(_pass, name, exported) for exported, name in _EXPORTED.items()},
    all_targets={CppTarget.name: lambda: CppTarget},
)
