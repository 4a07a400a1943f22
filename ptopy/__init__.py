"""A compiler for PTO IR. The public API is listed in docs/api.md; all other names are private."""

from importlib import import_module

__version__ = "0.2.0"
__all__ = [
    "CompileError",
    "compare",
    "compile",
    "context",
    "parse",
    "profile",
    "prove",
    "reduce",
    "review_verdicts",
    "run_passes",
    "to_mlir",
]

# A compile does without these, and without the NumPy that some of them bring.
_HOMES = {
    "compare": "driver.comparison",
    "review_verdicts": "driver.variants",
    "profile": "driver.profiling",
    "prove": "prover",
    "reduce": "reducer",
}

TYPE_CHECKING = False  # importing `typing` would slow every command's start
if TYPE_CHECKING:
    from ptopy.diagnostics import CompileError
    from ptopy.driver.api import compile, context, parse, run_passes, to_mlir
    from ptopy.driver.comparison import compare
    from ptopy.driver.profiling import profile
    from ptopy.driver.variants import review_verdicts
    from ptopy.prover import prove
    from ptopy.reducer import reduce
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'ptopy' has no attribute '{name}'")
        return getattr(import_module(f"ptopy.{_HOMES.get(name, 'driver.api')}"), name)
