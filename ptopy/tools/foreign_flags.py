"""Flags of PTOAS that choose nothing in ptopy. Those for a job that it does not do are refused by name."""

from collections.abc import Container, Iterator, Sequence

from ptopy.diagnostics import error

# They tune PTOAS's own algorithms, or ask for what ptopy always does. `=` marks one that takes a value.
ACCEPTED = """cann-output-version= enable-tile-op-expand enable-shape-inference pto-deduplicate-slot-events
mlir-disable-threading mlir-print-ir-module-scope mlir-print-op-on-diagnostic""".split()

# By prefix.
REFUSED = {
    "ptopy does not fuse ops": """enable-op-fusion enable-vfsim- dump-vfsim- enable-unroll-after-loop-fusion
        enable-vexpdif-fusion""",
    "ptopy does not compile VPTO to machine code": """vpto- vmi- dump-vpto-ir enable-vpto- enable-bisheng-
        bisheng- simt-fastmath enable-vecscope- emit-vpto-device-object""",
    "ptopy has one sync solver, with no such trace; --verify-sync checks its result": """pto-insert-sync-debug
        enable-bufid-sync-debug enable-unified-sync-debug check-sync- check-addr-reuse-war dump-sync-""",
    "ptopy writes no trace comments": "emit-addptr-trace",
}


def without_accepted(arguments: Sequence[str], known: Container[str]) -> Iterator[str]:
    """A command may have a use for one of them, and then it is `known`."""
    skip = False
    for argument in arguments:
        name, equals, _ = argument.lstrip("-").partition("=")
        is_flag = argument.startswith("-") and f"--{name}" not in known
        if not skip and not (is_flag and (name in ACCEPTED or f"{name}=" in ACCEPTED)):
            yield argument
        skip = not skip and is_flag and not equals and f"{name}=" in ACCEPTED


def switched_off(unknown: Sequence[str]) -> list[str]:
    """The refused flags that are set to false, and so ask for nothing. Any other one is an error."""
    found = []
    for argument in unknown:
        name, _, value = argument.lstrip("-").partition("=")
        reasons = [why for why, prefixes in REFUSED.items() if name.startswith(tuple(prefixes.split()))]
        if argument.startswith("-") and reasons and value.lower() not in ("false", "0"):
            raise error(f"--{name} is not supported: {reasons[0]}")
        if argument.startswith("-") and reasons:
            found.append(argument)
    return found
