"""The code that appends to the trace buffer."""

from functools import lru_cache

from ptopy.backend.cpp.expr import cast
from ptopy.backend.cpp.ops.sections import MACROS
from ptopy.backend.cpp.writer import FORMS, PRINTED_OPERANDS, Writer
from ptopy.dialects.pto.sections import running_core
from ptopy.dialects.pto.trace import TraceMarkerOp, TraceRecordOp
from ptopy.dialects.pto.trace_format import CORES, HEADER_WORDS, SIGNATURE, TABLE_COMMENT, NameTable, pack
from ptopy.dialects.pto.verbatim import VerbatimOp
from ptopy.dialects.utils.properties import unwrap
from ptopy.target import Core

_WRITER = "ptopy_trace"
PRINTED_OPERANDS.add({TraceMarkerOp: lambda op: ()})


@FORMS.of(TraceMarkerOp)
def _trace_marker(cpp: Writer, op: TraceMarkerOp) -> None:
    """Only a record leaves code."""


@FORMS.of(TraceRecordOp)
def _trace_record(cpp: Writer, op: TraceRecordOp) -> None:
    table = op.table()
    source = _writer_source(_WRITER, table)
    if cpp.preamble.setdefault(_WRITER, source) != source:
        raise op.error("has another name table than the functions before it")
    if op.only_on:
        cpp.directive(f"#if defined({MACROS[op.only_on.data]})")
    if op.drain:
        cpp.line("pipe_barrier(PIPE_ALL);")
    core = {Core.CUBE: "0", Core.VECTOR: "1 + get_subblockid()", None: f"{_WRITER}_core()"}
    word = pack(op.event.value.data, op.kind.data, op.lane.value.data)
    payload = "0" if op.payload is None else cast("uint32_t", cpp[op.payload])
    row = core[unwrap(op.only_on) or running_core(op)]
    cpp.call(_WRITER, op.buffer, row, str(op.group.value.data), f"{word:#010x}u", payload)
    if op.only_on:
        cpp.directive(f"#endif // {MACROS[op.only_on.data]}")


@lru_cache(8)
def _writer_source(name: str, table: NameTable) -> str:
    """The C++ that appends a record. The count is unsigned, so no content of the buffer can misdirect it."""
    return f"""\
// The trace buffer is the last argument: {8 * table.block_words} bytes a block, zeroed before the launch.
{TABLE_COMMENT}{table.text}
#if defined(__CPU_SIM)
#include <chrono>
#endif
static AICORE inline int64_t {name}_core() {{
#if defined(__DAV_CUBE__)
  return 0;
#else
  return 1 + get_subblockid();
#endif
}}
static AICORE inline void {name}(
    __gm__ int64_t* buffer, int64_t core, int64_t group, uint32_t event, uint32_t payload) {{
#if defined(__CPU_SIM)
  uint64_t now = std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds({table.tick});
#else
  uint64_t now = get_sys_cnt();
#endif
  int64_t index = ((int64_t)get_block_idx() * {len(CORES)} + core) * {len(table.groups)} + group;
  __gm__ uint64_t* row = (__gm__ uint64_t*)buffer + index * {table.row_words};
  uint64_t count = row[0];
  row[2] = {SIGNATURE:#x}ull;
  row[3] = {table.fingerprint:#x}ull;
  if (count >= {table.capacity}) {{
    row[1] += 1;
    return;
  }}
  row[{HEADER_WORDS} + 2 * count] = now;
  row[{HEADER_WORDS + 1} + 2 * count] = (uint64_t)payload << 32 | event;
  row[0] = count + 1;
}}"""


@FORMS.of(VerbatimOp)
def _verbatim(cpp: Writer, op: VerbatimOp) -> None:
    cpp.line(op.value.data)
