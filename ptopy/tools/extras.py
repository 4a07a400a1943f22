"""Modules that need a package which a plain install lacks."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from ptopy.diagnostics import error


def import_extra(module: str, *, needs: str, extra: str) -> ModuleType:
    if find_spec(needs) is None:
        raise error(f"this command needs {needs}, which is not installed").note(
            f"install it with: pip install 'ptopy[{extra}]'"
        )
    return import_module(module)
