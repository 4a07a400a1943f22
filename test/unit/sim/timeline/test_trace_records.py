"""Traced C++, compiled and run against a stand-in for the library, fills a buffer that decodes."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from paths import EXAMPLES
from timed_kernels import Trace, command

import ptopy
from ptopy.dialects.pto import trace_format

needs_gxx = pytest.mark.skipif(shutil.which("g++") is None, reason="needs g++")

# The clock ticks once for each reading, and a barrier takes 100 ticks.
HEADER = """
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#define AICORE
#define __global__
#define __gm__
namespace pto {}
enum { PIPE_ALL };
enum class cache_line_t { ENTIRE_DATA_CACHE };
typedef int mem_dsb_t;
static int64_t block, lane, ticks;
static int64_t get_block_idx() { return block; }
static int64_t get_subblockid() { return lane; }
static int64_t get_sys_cnt() { return ticks++; }
static void pipe_barrier(int) { ticks += 100; }
static void dcci(void*, cache_line_t) {}
static void dsb(mem_dsb_t) {}
static void set_mask_norm() {}
static void set_vector_mask(int, int) {}
"""
# Runs one core on the buffer in a file. Its arguments: the file, the block, the lane and the first tick.
HOST = """
int main(int, char** words) {
  static int64_t buffer[1 << 12];
  FILE* file = fopen(words[1], "r+b");
  size_t size = fread(buffer, 1, sizeof buffer, file);
  block = atoi(words[2]), lane = atoi(words[3]), ticks = atoi(words[4]);
  k(3, buffer);
  rewind(file);
  return fwrite(buffer, 1, sizeof buffer, file) < size;
}
"""
ODD_NAME = '*/ "a"\n#error </script> é\\'
KERNEL = r"""
func.func private @produce(%i: index) {
  pto.trace_marker begin "make" payload(%i : index)
  pto.trace_marker end "make" {drain = true}
  return
}
func.func @k(%n: index) attributes {pto.entry} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %ptopy_trace = arith.subi %c0, %n : index
  pto.trace_marker instant "*/ \"a\"\n#error </script> é\\" payload(%ptopy_trace : index) {group = "rare"}
  pto.section.cube {
    scf.for %i = %c0 to %n step %c1 {
      func.call @produce(%i) : (index) -> ()
    }
  }
  pto.section.vector {
    scf.for %i = %c0 to %n step %c1 {
      pto.trace_marker begin "use" {follows = ["make"], lane = "side"}
      pto.trace_marker end "use" {lane = "side"}
    }
  }
  return
}
"""
BLOCKS = 2


def launch(folder, capacity):
    """Compile for both kinds of core and run every core of two blocks. Nothing may be written beyond."""
    (folder / "pto").mkdir()
    (folder / "pto/pto-inst.hpp").write_text(HEADER)
    (folder / "k.mlir").write_text(KERNEL)
    (folder / "host.cpp").write_text(f'#include "k.cpp"\n{HOST}')
    flags = ["--emit-trace", "--trace-capacity", capacity, "-o", folder / "k.cpp"]
    assert command("compile", folder / "k.mlir", *flags) == 0
    size = BLOCKS * int(re.search(r"(\d+) bytes a block", (folder / "k.cpp").read_text())[1])
    (folder / "buffer").write_bytes(bytes(size))
    for kind, lanes, start in (("CUBE", [0], 5000), ("VEC", [0, 1], 6000)):
        build = ["g++", "-std=c++17", "-I.", f"-D__DAV_{kind}__", "host.cpp", "-o", kind]
        subprocess.run(build, cwd=folder, check=True)
        for block, lane in ((block, lane) for block in range(BLOCKS) for lane in lanes):
            subprocess.run([f"./{kind}", "buffer", str(block), str(lane), str(start)], cwd=folder, check=True)
    written = (folder / "buffer").read_bytes()
    assert not any(written[size:])
    (folder / "buffer").write_bytes(written[:size])
    return folder


def decode(folder, buffer, names=None):
    output = folder / "t.json"
    status = command("trace", "decode", buffer, "--names", names or folder / "k.cpp", "-o", output)
    return None if status else Trace(output.read_text())


@pytest.fixture(scope="module")
def launched(tmp_path_factory):
    return launch(tmp_path_factory.mktemp("traced"), 6)


@needs_gxx
def test_records_decode_to_ranges_instants_and_flows(launched, capsys):
    trace = decode(launched, launched / "buffer")
    assert (trace.about["times"], capsys.readouterr().err) == ("measured", "")
    makes = [each for each in trace.named("make") if each["core"] == "block1.cube"]
    assert [each["args"] for each in makes] == [{"source": "k.mlir:3", "payload": i} for i in range(3)]
    assert (makes[0]["start"], makes[0]["end"]) == (20, 20 * 102)  # a tick is 20 ns on A2/A3
    assert {each["row"] for each in trace.named("use")} == {"default / side"}
    assert [(each["row"], each["args"]["payload"]) for each in trace.named(ODD_NAME)] == [
        ("rare / main", -3)
    ] * 6
    assert sorted((a["core"], b["core"]) for a, b in trace.arrows("make to use")) == [
        (f"block{block}.cube", f"block{block}.vector{lane}")
        for block in (0, 1)
        for lane in (0, 0, 0, 1, 1, 1)
    ]


@needs_gxx
def test_the_layout_of_version_1_holds(launched):
    rows = np.fromfile(launched / "buffer", "<u8").reshape(BLOCKS, 3, 2, 16)
    assert rows[1, 0, 0, :3].tolist() == [6, 0, 0x1_544F5450]
    assert rows[1, 0, 0, 4:10].tolist() == [5001, 0, 5102, 0x01000000, 5203, 1 << 32]
    assert trace_format.unpack(0x0000000721000005) == (5, 1, 2, 7)


@needs_gxx
def test_overflow_is_counted_and_spares_other_groups(tmp_path, capsys):
    trace = decode(launch(tmp_path, 3), tmp_path / "buffer")
    warnings = capsys.readouterr().err
    assert "block0.cube dropped 3 records of the group 'default'; compile with --trace-capacity 6" in warnings
    assert [each["args"].get("unclosed") for each in trace.named("make")[:2]] == [None, True]
    assert len(trace.named(ODD_NAME)) == 6


@needs_gxx
def test_an_array_decodes_as_its_bytes_do(launched, tmp_path):
    np.save(tmp_path / "b.npy", np.fromfile(launched / "buffer", np.int64).reshape(BLOCKS, -1))
    assert decode(launched, tmp_path / "b.npy").events == decode(launched, launched / "buffer").events


@needs_gxx
@pytest.mark.parametrize(
    ("word", "value", "message"),
    [
        (0, 7, "was not zeroed"),
        (2, 0, "not a trace buffer"),
        (2, 2 << 32 | trace_format.MAGIC, "has version 2"),
        (3, 1, "another compile"),
        (5, 99, "record 0 is damaged"),
        (6, 0, "record 1 is damaged"),
        (None, 0, "expected a trace buffer of 768 bytes for each block, got 1528"),
    ],
)
def test_a_bad_buffer_is_refused(launched, tmp_path, capsys, word, value, message):
    words = np.fromfile(launched / "buffer", "<u8")
    if word is not None:
        words[word] = value
    words[: -1 if word is None else None].tofile(tmp_path / "buffer")
    assert decode(tmp_path, tmp_path / "buffer", launched / "k.cpp") is None
    assert message in capsys.readouterr().err
    assert not (tmp_path / "t.json").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "has version 2"),
        ('"capacity": 1022', '"capacity": "many"', "wrong type"),
        ("[[0, 1]]", "[[0, 9]]", "out of range"),
        ('"a3"', '"a9"', "is unknown"),
        ('{"format"', "{format", "not JSON"),
        ("// ptopy-trace-names", "// other", "no trace name table"),
    ],
)
def test_a_bad_name_table_is_refused(tmp_path, capsys, old, new, message):
    names = tmp_path / "k.cpp"
    assert command("compile", EXAMPLES / "traced_exp.mlir", "--emit-trace", "-o", names) == 0
    names.write_text(names.read_text().replace(old, new))
    (tmp_path / "buffer").write_bytes(bytes(49152))
    assert decode(tmp_path, tmp_path / "buffer") is None
    assert message in capsys.readouterr().err


def with_markers_everywhere(text):
    marker = 'pto.trace_marker instant "x" payload(%c1 : index)'
    return re.sub(r"^( +)(?=pto\.t(?!race)|return\n}\n\n)", rf"\1{marker}\n\1", text, flags=re.M)


@pytest.mark.parametrize("name", ["matmul_relu.mlir", "traced_exp.mlir"])
def test_markers_change_no_other_line_of_the_cpp(name, tmp_path, capsys):
    plain = re.sub(r" *pto\.trace_marker.*\n", "", (EXAMPLES / name).read_text())
    (tmp_path / "k.mlir").write_text(marked := with_markers_everywhere(plain))
    assert marked.count("pto.trace_marker") >= 3
    assert ptopy.compile(marked) == ptopy.compile(plain)

    def work(cpp):
        return re.findall(r"^ *(T[A-Z]+[(<].*|(?:set|wait)_flag.*|pipe_barrier\((?!PIPE_ALL).*)", cpp, re.M)

    assert (
        command("compile", tmp_path / "k.mlir", "--enable-insert-sync", "--emit-trace", "--verify-sync") == 0
    )
    traced = capsys.readouterr().out
    assert traced.count("  ptopy_trace(trace") == marked.count("pto.trace_marker")
    assert work(traced) == work(ptopy.compile(plain))
