"""Runs a test's RUN lines as lit does, and keeps what each would have given to FileCheck."""

import argparse
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lit import TestRunner, discovery
from lit.LitConfig import LitConfig
from lit.ShCommands import Command, Pipeline, Seq
from lit.ShUtil import ShParser
from lit.Test import Result, Test, TestSuite
from lit.TestingConfig import TestingConfig

from ptopy.diagnostics import CompileError, Location, Source, error
from ptopy.testing.lit_config import configure_lit

_CHECKERS = re.compile(r"(?i)filecheck(-\d+|\.exe)?")
_COPY = (
    "import sys, pathlib; _, given, kept = sys.argv; pathlib.Path(kept).write_bytes("
    "sys.stdin.buffer.read() if given == '-' else pathlib.Path(given).read_bytes())"
)
_SHOWN_LINES = 20


@dataclass
class Run:
    """One call of FileCheck with the test as its check file."""

    place: Location | str
    arguments: list[str]  # without --input-file
    prefixes: list[str]
    full_lines: bool
    strict_whitespace: bool
    kept: Path  # its input

    def output(self) -> str:
        try:
            return self.kept.read_text(encoding="utf-8")
        except UnicodeDecodeError:
            raise error("the output of this RUN line is not UTF-8 text", self.place) from None


class Script:
    """The RUN lines of a test. `%s` is a copy in `scratch`, so a new text is tried before it is saved."""

    def __init__(self, source: Source, scratch: Path) -> None:
        self._source, self._scratch = source, scratch
        self._test = test = _lit_test(source.name)
        self.copy = scratch / re.sub(r"[^\w.+-]", "_", os.path.basename(source.name))
        self.folders = [str(scratch), test.suite.source_root, test.suite.exec_root]

        parsed = TestRunner.parseIntegratedTestScript(test)
        if isinstance(parsed, Result):
            raise error(f"lit cannot run this test: {parsed.output}", source.name)
        defaults = TestRunner.getDefaultSubstitutions(test, str(scratch), str(self.copy))
        try:
            self._lines: list[str] = TestRunner.applySubstitutions(
                parsed,
                [(key, str(self.copy) if text == test.getSourcePath() else text) for key, text in defaults],
                dict.fromkeys(test.config.available_features, True),
                recursion_limit=test.config.recursiveExpansionLimit,
            )
        except ValueError as problem:
            raise error(f"lit cannot run this test: {problem}", source.name) from None

    def run(self, text: bytes) -> list[Run]:
        """Run every line on this text of the test. Those that do not check the test run as they are."""
        for stale in self._scratch.glob("checked-*"):
            stale.unlink()
        self.copy.write_bytes(text)
        shell, runs = self._shell(), list[Run]()
        for place, line in self._commands():
            for command in _commands_in(line):
                if run := self._divert(command, place, self._scratch / f"checked-{len(runs)}"):
                    runs.append(run)
            _execute(line, shell, error("this RUN line fails", place))
        return [run for run in runs if run.kept.exists()]  # `a || b` may not reach b

    def confirm(self, run: Run) -> None:
        """Have the test's own FileCheck accept the copy, as the last `run` left it."""
        line = Pipeline([Command([*run.arguments, f"--input-file={run.kept}"], [])])
        _execute(line, self._shell(), error("FileCheck refuses the new checks of this RUN line", run.place))

    def _shell(self) -> TestRunner.ShellEnvironment:
        folder = os.path.dirname(self._test.getExecPath())
        return TestRunner.ShellEnvironment(
            folder if os.path.isdir(folder) else str(self._scratch), self._test.config.environment
        )

    def _commands(self) -> Iterator[tuple[Location | str, Pipeline | Seq]]:
        lines = self._source.text.split("\n")
        for line in self._lines:
            match = re.fullmatch(TestRunner.kPdbgRegex, line)
            assert match, "lit marks each command with its line"
            index = int(match[1].split()[-1]) - 1
            offset = sum(map(len, lines[:index])) + index + lines[index].find("RUN:")
            place = Location(self._source, offset)
            try:
                if match[2].strip():
                    yield place, ShParser(match[2], pipefail=self._test.config.pipefail).parse()
            except ValueError as problem:
                raise error(f"cannot read this RUN line: {problem}", place) from None

    def _divert(self, command: Command, place: Location | str, kept: Path) -> Run | None:
        """If the command checks the test, have it keep its input instead."""
        program, *arguments = words = [getattr(word, "pattern", word) for word in command.args]
        if not _CHECKERS.fullmatch(os.path.basename(program)) or str(self.copy) not in arguments:
            return None
        try:
            where, rest = _flags("input-file").parse_known_args(words)
            flags, rest_of_all = _flags("check-prefix", "check-prefixes").parse_known_args(rest)
        except argparse.ArgumentError as problem:
            raise error(f"cannot read FileCheck's flags: {problem}", place) from None
        if str(self.copy) not in rest_of_all:
            return None
        command.args = [sys.executable, "-ISc", _COPY, [*where.given, "-"][0], str(kept)]
        prefixes = [prefix for listed in flags.given or ["CHECK"] for prefix in listed.split(",")]
        switches = {word.lstrip("-") for word in rest_of_all}
        return Run(
            place, rest, prefixes, "match-full-lines" in switches, "strict-whitespace" in switches, kept
        )


def _flags(*names: str) -> argparse.ArgumentParser:
    """Collects the values of these flags in `given`."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    spellings = [dashes + name for name in names for dashes in ("-", "--")]
    parser.add_argument(*spellings, dest="given", action="append", default=[])
    return parser


def _lit_test(path: str) -> Test:
    """The test under its suite's configuration, or under `configure_lit`'s if it is in no suite."""
    settings = LitConfig(
        progname="ptopy",
        path=[],
        diagnostic_level="error",
        useValgrind=False,
        valgrindLeakCheck=False,
        valgrindArgs=[],
        noExecute=False,
        debug=False,
        isWindows=os.name == "nt",
        order="lexical",
        params={},
    )
    folder, name = os.path.split(os.path.abspath(path))
    try:
        suite, inside = discovery.getTestSuite(path, settings, {})
        if suite is not None:
            return Test(suite, inside, discovery.getLocalConfig(suite, inside[:-1], settings, {}))
    except SystemExit:  # lit has said why
        raise error("cannot load the configuration of this test's suite", path) from None
    config = TestingConfig.fromdefaults(settings)
    configure_lit(config)
    return Test(TestSuite(config.name, folder, folder, config, settings), (name,), config)


def _commands_in(line: Pipeline | Seq) -> list[Command]:
    return (
        [*_commands_in(line.lhs), *_commands_in(line.rhs)] if isinstance(line, Seq) else list(line.commands)
    )


def _execute(line: Pipeline | Seq, shell: TestRunner.ShellEnvironment, failure: CompileError) -> None:
    results: list[TestRunner.ShellCommandResult] = []
    status, _ = TestRunner.executeShCmd(line, shell, results)
    if not status:
        return
    for result in results:
        if result.exitCode:
            said = result.stderr.strip().splitlines()[:_SHOWN_LINES]
            program = result.command.args[0]
            how = (
                "was meant to fail, but did not"
                if program in ("not", "!")
                else f"ended with status {result.exitCode}"
            )
            failure.note("\n".join([f"'{' '.join(map(str, result.command.args[:2]))}' {how}", *said]))
    raise failure
