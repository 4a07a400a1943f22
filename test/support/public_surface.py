"""The public names, parameters, flags and passes of ptopy, as JSON. Save it at each release."""

import inspect
import json
import re
from contextlib import redirect_stdout, suppress
from importlib import import_module
from io import StringIO

import ptopy
from ptopy.passes.registry import PASS_MODULES

PACKAGES = ("ptopy", "ptopy.sim", "ptopy.lang", "ptopy.review")
COMMANDS = ("compile", "opt_command", "run", "check", "map", "trace", "review", "shim", "serve")


def parameters(function):
    """A star marks those that go by keyword alone."""
    found = inspect.signature(function).parameters.values()
    return " ".join("*" * (each.kind is each.KEYWORD_ONLY) + each.name for each in found)


def callables():
    for package in map(import_module, PACKAGES):
        for name in package.__all__:
            member = getattr(package, name)
            yield f"{package.__name__}.{name}", parameters(member) if inspect.isfunction(member) else ""


def flags(command):
    with redirect_stdout(StringIO()) as shown, suppress(SystemExit):
        import_module(f"ptopy.tools.{command}").main(["--help"])
    return " ".join(
        sorted(set(re.findall(r"(?<=[\s\[])--?[a-z][\w-]*", shown.getvalue().partition("\n\n")[0])))
    )


def surface():
    return {
        "release": ptopy.__version__,
        "names": dict(callables()),
        "flags": {command: flags(command) for command in COMMANDS},
        "passes": " ".join(sorted(PASS_MODULES)),
    }


if __name__ == "__main__":
    print(json.dumps(surface(), indent=1))
