"""Feeds mutated inputs to the compiler: python test/support/fuzzing.py COUNT [FIRST_SEED] [FILE...]

An input may be refused, but only by a diagnostic, in good time, and the same with and without the caches.
"""

import functools
import random
import re
import signal
import sys
import traceback
from pathlib import Path

from paths import ROOT

from ptopy.diagnostics import CompileError, Source
from ptopy.driver.compiler import compile_source, compile_units
from ptopy.passes.base import PassContext
from ptopy.passes.options import Options
from ptopy.syntax import parse_source, print_ir

SECONDS = 20  # far above any real compile, so that only a hang reaches it
TOKEN = re.compile(r'[%@#!^]?[A-Za-z_][\w.]*|%\d+|\d+|"[^"\n]*"|->|\S')
NUMBERS = "0 1 2 3 7 16 31 32 255 4096 65536 2147483648 9223372036854775807 99999999999999999999 -1".split()
ODDITIES = [
    '"',
    "\\",
    "\0",
    "é",
    "?",
    "%",
    "@",
    "loc(",
    "<",
    "{",
    "}",
    "(",
    "0x",
    "#1",
    ":2",
    '"\\FF"',
    "\r",
    "//",
]


@functools.cache
def own_inputs():
    return read_inputs(
        [*sorted((ROOT / "test/lit").rglob("*.mlir")), *sorted((ROOT / "examples").glob("*.mlir"))]
    )


def read_inputs(paths):
    parts = (
        re.sub(r"(?m)^\s*//.*\n", "", part) for path in paths for part in path.read_text().split("// -----")
    )
    return [part for part in parts if 0 < len(part.strip()) < 12_000]


def kind_of(token):
    return (
        "0"
        if token[0].isdigit()
        else "op"
        if "." in token and token[0].isalpha()
        else re.sub(r"\w", "a", token[0])
    )


def mutated(text, other, rng):
    """Mostly swaps of like for like, which get past the parser and reach the passes."""
    lines, tokens = text.split("\n"), list(TOKEN.finditer(text))
    if not tokens:
        return other
    token, way = rng.choice(tokens), rng.randrange(10)
    if way == 0:
        return text[: token.start()] + rng.choice(["", *ODDITIES]) + rng.choice([text[token.end() :], ""])
    if way <= 3:
        line = lines.pop(at := rng.randrange(len(lines)))
        for _ in range(way - 1):  # dropped, moved or doubled
            lines.insert(rng.choice([at, rng.randrange(len(lines) + 1)]), line)
        return "\n".join(lines)
    token = rng.choice([t for t in tokens if t[0][-1].isalnum()] or tokens)
    alike = [t for t in TOKEN.findall(text if way < 8 else other) if kind_of(t) == kind_of(token[0])]
    new = rng.choice(NUMBERS if token[0].isdigit() else alike or ODDITIES)
    if way % 2:  # everywhere, so that types still agree
        return TOKEN.sub(lambda match: new if match[0] == token[0] else match[0], text)
    return text[: token.start()] + new + text[token.end() :]


def make_case(seed, inputs):
    rng = random.Random(seed)
    text = rng.choice(inputs)
    if rng.random() < 0.15:
        text = read(text, None, True, generic=True)[1] or text
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        text = mutated(text, rng.choice(inputs), rng)
    arch, sync = (
        rng.choice([None, None, "a3", "a5"]),
        rng.choice(["insert"] * 4 + ["none", "bufid", "barrier-all"]),
    )
    way = rng.random()
    if way < 0.25 or re.search(r"vreg|simt|pto\.mte_", text):
        return text, Options(arch="a5", sync=sync, backend="vpto")
    return text, Options(arch=arch, sync=sync, optimize=way > 0.7 and sync != "none")


def read(text, arch, cached, generic=False):
    try:
        return "", print_ir(parse_source(Source(text), arch, cached=cached), generic=generic)
    except CompileError as problem:
        return str(problem), ""


def try_case(text, options):
    """Whether it compiled. Anything but a diagnostic is raised."""
    problem, printed = read(text, options.arch, cached=False)
    assert read(text, options.arch, cached=True) == (problem, printed), "the caches change the result"
    if problem:
        return False
    assert read(printed, options.arch, cached=True) == ("", printed), "the printed IR does not read back"
    try:
        (compile_units if options.backend else compile_source)(Source(text), PassContext(options))
    except CompileError as refusal:
        assert "error: " in str(refusal)
        return False
    return True


def _hang(*_):
    raise TimeoutError("no answer")


def run(seeds, inputs):
    """How many compiled, and the first seed of each distinct fault."""
    compiled, faults = 0, {}
    earlier = signal.signal(signal.SIGALRM, _hang)
    for seed in seeds:
        signal.alarm(SECONDS)
        try:
            compiled += try_case(*make_case(seed, inputs))
        except Exception as fault:
            frames = traceback.extract_tb(fault.__traceback__)
            frame = next((f for f in reversed(frames) if "/ptopy/" in f.filename), frames[-1])
            place = f"{Path(frame.filename).name}:{frame.lineno} {type(fault).__name__}"
            faults.setdefault(place, f"seed {seed}: {str(fault)[:120]}")
    signal.alarm(0)
    signal.signal(signal.SIGALRM, earlier)
    return compiled, faults


if __name__ == "__main__":
    count, first = int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0
    compiled, faults = run(range(first, first + count), read_inputs(map(Path, sys.argv[3:])) or own_inputs())
    print("".join(f"{place}, {what}\n" for place, what in faults.items()), end="")
    print(f"{count} inputs, {compiled} compiled, {len(faults)} distinct faults")
    sys.exit(bool(faults))
