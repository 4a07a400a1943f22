"""Lets `xdsl-opt` read the `pto` dialect, run ptopy's passes and print C++."""

import sys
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

from ptopy.diagnostics import CompileError
from ptopy.dialects.arith_extras import IndexCastUIOp, RemfOp
from ptopy.dialects.context import pto_dialect
from ptopy.driver.compiler import print_cpp
from ptopy.passes.base import PassContext
from ptopy.passes.manager import run_steps
from ptopy.passes.options import Options
from ptopy.passes.registry import PASS_MODULES, pass_class
from ptopy.passes.spec import steps_of
from ptopy.syntax.adoption import adopt


def _dialect() -> Dialect:
    """No plugin can add to `arith`, so the two ops that it lacks come with `pto`."""
    own = pto_dialect()
    return Dialect(own.name, [*own.operations, IndexCastUIOp, RemfOp], list(own.attributes))


@contextmanager
def _as_in_ptopy_opt(module: ModuleOp) -> Iterator[PassContext]:
    ctx = PassContext(Options(sync="insert"))
    try:
        adopt(module)
        yield ctx
    except CompileError as problem:
        raise DiagnosticException(str(problem)) from None
    finally:
        sys.stderr.write("".join(f"{each}\n" for each in ctx.diagnostics))


def _exported(name: str, exported_as: str) -> type[ModulePass]:
    """The same pass with the same options, which prints its warnings."""
    own = pass_class(name)

    def apply(self: ModulePass, ctx: Context, op: ModuleOp) -> None:
        with _as_in_ptopy_opt(op) as inner:
            run_steps(steps_of(self, inner.options), op, inner)

    return type(own.__name__, (own,), {"name": exported_as, "apply": apply})


class CppTarget(Target):
    name = "pto-cpp"

    def emit(self, ctx: Context, module: ModuleOp, output: IO[str]) -> None:
        with _as_in_ptopy_opt(module) as inner:
            output.write(print_cpp(module, inner))


# xDSL has a `cse` and a `canonicalize` of its own.
_EXPORTED = {f"pto-{name}" if name in get_all_passes() else name: name for name in PASS_MODULES}

UNIVERSE = Universe(
    all_dialects={"pto": _dialect},
    all_passes={exported: partial(_exported, name, exported) for exported, name in _EXPORTED.items()},
    all_targets={CppTarget.name: lambda: CppTarget},
)
