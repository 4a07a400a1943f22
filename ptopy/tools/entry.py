"""Where every executable starts. It imports next to nothing until it knows that the call runs cold."""

import os
from importlib import import_module

PACKAGE_ROOT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


def start(tool: str, *leading: str, may_ask: bool = True) -> None:
    """Exit with the status of `ptopy.tools.TOOL.main(*leading, arguments)`, here or from the server."""
    if may_ask and os.environ.get("PTOPY_SERVER") == "1" and os.name == "posix":
        import_module("ptopy.tools.resident.client").exit_if_served(PACKAGE_ROOT, tool, *leading)
    main = import_module(f"ptopy.tools.{tool}").main
    import_module("ptopy.tools.process").run_and_exit(lambda arguments: main(*leading, arguments))
