"""A compiler for PTO IR. The public API is listed in docs/api.md; all other names are private."""

from importlib import import_module

__version__ = "0.1.0"
__all__ = ["CompileError", "compile", "context", "parse", "profile", "run_passes", "to_mlir"]

TYPE_CHECKING = False  # importing `typing` would slow every command's start
if TYPE_CHECKING:
    from ptopy.diagnostics import CompileError
    from ptopy.driver.api import compile, context, parse, run_passes, to_mlir
    from ptopy.driver.profiling import profile
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'ptopy' has no attribute '{name}'")
        # Profiling brings NumPy, which a compile does without.
        return getattr(import_module(f"ptopy.driver.{'profiling' if name == 'profile' else 'api'}"), name)
