"""A compiler for PTO IR. The public API is listed in docs/api.md; all other names are private."""

__version__ = "0.1.0"
__all__ = ["CompileError", "compile", "parse", "to_mlir"]

TYPE_CHECKING = False  # importing `typing` would slow every command's start
if TYPE_CHECKING:
    from ptopy.diagnostics import CompileError
    from ptopy.driver.api import compile, parse, to_mlir
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'ptopy' has no attribute '{name}'")
        from ptopy.driver import api

        return getattr(api, name)
