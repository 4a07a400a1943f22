"""`ptopy update-checks`: write or refresh the CHECK lines of lit tests."""

import sys

from ptopy.diagnostics import CompileError
from ptopy.tools.extras import import_extra
from ptopy.tools.flags import ArgumentParser, add_plugin_flag


def main(arguments: list[str]) -> int:
    parser = ArgumentParser("ptopy update-checks", "Write each test's CHECK lines from its RUN lines.")
    parser.add_argument("tests", nargs="+", metavar="FILE")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a test would change")
    add_plugin_flag(parser)
    flags = parser.read(arguments)
    testing = import_extra("ptopy.testing", needs="lit", extra="test")
    failed = False
    for path in flags.tests:
        try:
            changed = testing.update_checks(path, write=not flags.check)
        except CompileError as problem:
            print(problem, file=sys.stderr)
            failed = True
            continue
        print(f"{path}: {'unchanged' if not changed else 'out of date' if flags.check else 'updated'}")
        failed |= changed and flags.check
    return int(failed)
