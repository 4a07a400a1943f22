"""`ptopy trace decode`: turn the buffer of a traced kernel into a timeline."""

import sys

from numpy.lib.format import MAGIC_PREFIX

from ptopy.diagnostics import error
from ptopy.dialects.pto.trace_format import TABLE_COMMENT, NameTable, read_table
from ptopy.driver.files import refuse_overwrites, write_output
from ptopy.sim.timeline.perfetto import perfetto_json
from ptopy.sim.timeline.records import decode
from ptopy.tools.flags import ArgumentParser, add_plugin_flag
from ptopy.tools.kernel_inputs import load_arrays


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        "ptopy trace", "Turn the buffer that --emit-trace fills into a Perfetto timeline."
    )
    add = parser.add_argument
    add("action", choices=["decode"], help="the only action")
    add("buffer", metavar="BUFFER", help="the buffer after the launch: a .npy file, or raw bytes")
    add("--names", required=True, metavar="FILE", help="the kernel's C++, which holds the name table")
    add("-o", dest="output", metavar="FILE", default="-", help="the output file (default: standard output)")
    add_plugin_flag(parser)
    return parser


def main(arguments: list[str]) -> int:
    flags = build_parser().read(arguments)
    refuse_overwrites([flags.buffer, flags.names], [flags.output])
    buffer = _read(flags.buffer)
    if buffer.startswith(MAGIC_PREFIX):
        buffer = load_arrays(flags.buffer, ".npy").tobytes()
    timeline = decode(buffer, _table_in(flags.names), flags.buffer)
    write_output(flags.output, perfetto_json(timeline))
    sys.stderr.write("".join(f"{warning}\n" for warning in timeline.warnings(flags.buffer)))
    return 0


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as problem:
        raise error(f"cannot read the file: {problem.strerror}", path) from None


def _table_in(path: str) -> NameTable:
    for line in _read(path).decode(errors="replace").splitlines():
        if line.startswith(TABLE_COMMENT):
            return read_table(line.removeprefix(TABLE_COMMENT), path)
    raise error("there is no trace name table in this file", path).note(
        "give the C++ that ptopy compile --emit-trace wrote"
    )
