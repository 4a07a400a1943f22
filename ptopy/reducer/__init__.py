"""Shrinks an input while a test succeeds on it. Every candidate parses and verifies."""

import os
from collections.abc import Callable

from xdsl.dialects.builtin import ModuleOp

from ptopy.diagnostics import Source, error
from ptopy.driver.plugins import Plugins, policies_for
from ptopy.passes.options import Options
from ptopy.reducer.candidates import Candidate
from ptopy.reducer.search import Search
from ptopy.reducer.verdicts import Verdicts
from ptopy.syntax import parse_source, print_ir
from ptopy.syntax.sources import as_source


def reduce(
    source: str | os.PathLike[str] | ModuleOp,
    test: Callable[[str], object],
    *,
    arch: str | None = None,
    jobs: int = 1,
    on_progress: Callable[[str], object] | None = None,
    plugins: Plugins = (),
) -> str:
    """The smallest IR found for which `test`, given the text, returns true.

    `jobs` tests run at once, in threads, which does not change the result. `on_progress` is given each best
    text so far.
    """
    if not callable(test):
        raise error(f"expected the test to be a function of the text, got {test!r:.40}")
    policies_for(plugins)
    return reduce_source(as_source(source), test, Options(arch=arch), jobs, on_progress or (lambda _: None))


def reduce_source(
    source: Source,
    test: Callable[[str], object],
    options: Options,
    jobs: int,
    on_progress: Callable[[str], object],
) -> str:
    if jobs < 1:
        raise error(f"expected at least 1 job, got {jobs}")
    module = parse_source(source, options.arch, allow_unregistered=options.allow_unregistered)
    verdicts, printed = Verdicts(test, jobs), print_ir(module, names=True)
    if not verdicts.of(source.text):
        raise error("the test does not succeed on the input", source.name).note(
            "it must succeed while the fault is there"
        )
    if not verdicts.of(printed):
        raise error("the test succeeds on the input, but not once it is printed again", source.name).note(
            "printing drops comments and locations, and changes spacing and the numbers of unnamed values"
        )
    on_progress(printed)
    return Search(Candidate(module, printed), verdicts, on_progress).run()
