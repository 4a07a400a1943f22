"""`ptopy shim`: write executables that stand in for `ptoas` and `pto-test-opt`."""

import os
import re
import shlex
import sys

from ptopy.diagnostics import Diagnostic, error
from ptopy.driver.files import make_folder, write_output
from ptopy.tools.compile import build_parser
from ptopy.tools.entry import PACKAGE_ROOT
from ptopy.tools.flags import ArgumentParser, add_plugin_flag
from ptopy.tools.resident import client

_MARKER = "# Written by ptopy shim, format "
_FORMAT = 1
_FOREIGN = "this is not a ptopy shim, so it is left alone"
_LONGEST_SHEBANG = 127


def main(arguments: list[str]) -> int:
    parser = ArgumentParser(
        "ptopy shim", "Write DIR/ptoas, so that PTOAS_ROOT=DIR makes PyPTO use ptopy, and DIR/pto-test-opt."
    )
    add = parser.add_argument
    add("folder", metavar="DIR")
    add("--resident", action="store_true", help="compile in a warm server, which starts on demand")
    add("--ptoas-version", default="0.79", metavar="X.Y", help="the version to report (default: %(default)s)")
    add(
        "--add-flags",
        default="",
        metavar="'FLAGS'",
        help="add these to each call: --add-flags='--verify-sync'",
    )
    add("--optimize", action="store_true", help="compile each kernel with --optimize")
    add("--log", metavar="FILE", help="also append each call's warnings and errors to this file")
    add_plugin_flag(parser)
    flags = parser.read(arguments)
    plugins = [f"--load-plugin={os.path.abspath(path)}" for path in flags.plugins]
    extra = _extra_flags(flags.add_flags, flags.log) + ["--optimize"] * flags.optimize + plugins
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)+", flags.ptoas_version):
        raise error(f"--ptoas-version expects a version such as 0.79, got {flags.ptoas_version!r}")
    path = os.path.join(flags.folder, "ptoas")
    if _is_foreign(path):
        raise error(_FOREIGN, path).note("choose another folder")
    make_folder(flags.folder)
    _write_executable(path, _ptoas_script(flags.ptoas_version, flags.resident, extra))
    if _is_foreign(opt := os.path.join(flags.folder, "pto-test-opt")):  # PyPTO does without it
        print(Diagnostic("warning", _FOREIGN, opt), file=sys.stderr)
    else:
        _write_executable(opt, _script("-P", PACKAGE_ROOT, "ptopy.tools.opt", (), plugins))
        path += f" and {opt}"
    print(f"wrote {path}; set PTOAS_ROOT={shlex.quote(os.path.abspath(flags.folder))}")
    return 0


def _write_executable(path: str, script: str) -> None:
    write_output(path, script)
    mode = os.stat(path).st_mode
    os.chmod(path, mode | (mode & 0o444) >> 2)


def _extra_flags(text: str, log: str | None) -> list[str]:
    """A mistake shows now, as PyPTO would hide it."""
    try:
        extra = shlex.split(text)
    except ValueError as problem:
        raise error(f"cannot read --add-flags: {problem}") from None
    if inputs := build_parser().read(extra).inputs:
        raise error(f"--add-flags expects only flags, got {inputs[0]!r}")
    return extra if log is None else [*extra, f"--log={os.path.abspath(log)}"]


def _is_foreign(path: str) -> bool:
    if os.path.islink(path) or not os.path.isfile(path):
        return os.path.lexists(path)
    with open(path, "rb") as file:
        return f"\n{_MARKER}".encode() not in file.read(8192)


def _ptoas_script(version: str, resident: bool, extra: list[str]) -> str:
    if not resident:
        return _script("-P", PACKAGE_ROOT, "ptopy.tools.ptoas", (version,), extra)
    # The client stands alone, and each package on the way to it would cost a percent of a call.
    folder = os.path.dirname(os.path.abspath(client.__file__))
    return _script("-IS", folder, "client", (PACKAGE_ROOT, "", version), extra)


def _script(flag: str, folder: str, module: str, arguments: tuple[str, ...], extra: list[str]) -> str:
    """It calls `run` of a module in `folder`. `flag` is for Python, and `extra` for the command."""
    return (
        f"{_launcher(flag)}\n{_MARKER}{_FORMAT}.\n"
        f"import sys\nsys.path.append({folder!a})\n"
        + f"sys.argv += {extra!a}\n" * bool(extra)
        + f"from {module} import run\nrun({', '.join(map(ascii, arguments))})\n"
    )


def _launcher(flag: str) -> str:
    direct = f"#!{sys.executable} {flag}"
    if len(os.fsencode(direct)) <= _LONGEST_SHEBANG and not re.search(r"\s", sys.executable):
        return direct
    # The shell runs the second line, which to Python is the start of a string.
    return f"#!/bin/sh\n'''exec' {shlex.quote(sys.executable)} {flag} \"$0\" \"$@\"\n'''"
