"""The `pto` dialect, in a module for each family of ops. The micro-ops are in `vpto`, beside this package.

Every op, type and attribute is also found here by its class name, and `PTO` is the `Dialect`.
"""

from importlib import import_module


def __getattr__(name: str) -> object:
    # A compile imports only the families that it meets, so these names are loaded on first use.
    if name[:1].isupper():
        dialect = import_module("ptopy.dialects.context").pto_dialect()
        globals().update(
            {cls.__name__: cls for cls in (*dialect.operations, *dialect.attributes)}, PTO=dialect
        )
    if name not in globals():
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return globals()[name]
