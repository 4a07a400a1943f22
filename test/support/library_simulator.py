"""Runs a Python kernel's C++ on PTO-ISA's own CPU simulator, with a thread for each core of a block."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
from real_headers import build

from ptopy.lang.arguments import outputs_of
from ptopy.lang.dtypes import spelling
from ptopy.target import DTYPES

# The CPU mode lacks the cross-core counters of A2/A3.
PROLOGUE = """
#include "pto/pto-inst.hpp"
#include <fcntl.h>
#include <semaphore>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>
thread_local bool is_cube;
struct Counter { std::counting_semaphore<> count{0}; } to_cube[2][16], to_vector[2][16];
inline int getFFTSMsg(int, int id) { return id; }
inline void __builtin_cce_ffts_cross_core_sync(int, int id) {
  if (!is_cube) return to_cube[get_subblockid()][id].count.release();
  for (auto& lane : to_vector) lane[id].count.release();
}
inline void __builtin_cce_wait_flag_dev(int id) {
  if (!is_cube) return to_vector[get_subblockid()][id].count.acquire();
  for (auto& lane : to_cube) lane[id].count.acquire();
}
template <typename T> T* mapped(const char* path) {
  int file = open(path, O_RDWR);
  return (T*)mmap(nullptr, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
}
"""
MAIN = """
int main(int, char** argv) {{
  auto core = [&](bool cube, int lane) {{
    is_cube = cube;
    NPUMemoryModel::Instance().Initialize(NPUArch::{arch});
    cpu_sim::set_execution_context(atoi(argv[1]), lane, {lanes});
    {call};
  }};
  std::jthread cores[] = {{{cores}}};
}}
"""


def program(cpp, name, parameters, arch):
    """One binary serves both kinds of core, so the guards become branches."""
    cores = [("true", 0)] * ("__DAV_CUBE__" in cpp)
    cores += [("false", lane) for lane in range(1 + len(cores))] * ("__DAV_VEC__" in cpp)
    cpp = cpp.replace("#if defined(__DAV_CUBE__)", "if (is_cube) {")
    cpp = re.sub(r"#endif // __DAV.*", "}", cpp.replace("#if defined(__DAV_VEC__)", "if (!is_cube) {"))
    arguments = [
        f'{"*" * (not each.shape)}mapped<{DTYPES[spelling(each.dtype)].cpp}>("{index}.bin")'
        for index, each in enumerate(parameters)
    ]
    return (PROLOGUE + cpp) + MAIN.format(
        arch="A5" if arch == "a5" else "A2A3",
        lanes=2 if len(cores) == 3 else 1,
        call=f"::{name}({', '.join(arguments)})",
        cores=", ".join(f"std::jthread(core, {cube}, {lane})" for cube, lane in cores or [("false", 0)]),
    )


def run_on_library(kernel, arguments, keywords, folder):
    """As calling the kernel does."""
    _, launch, values = kernel._runnable(arguments, keywords)
    source, binary, definition = Path(folder, "kernel.cpp"), Path(folder, "kernel"), kernel._definition
    cpp = kernel.cpp(*arguments, **keywords)
    source.write_text(program(cpp, definition.symbol, launch.parameters, definition.target))
    assert build(source, "-o", binary, "-static-libstdc++", "-static-libgcc") == ""
    for index, (each, value) in enumerate(zip(launch.parameters, values, strict=True)):
        np.asarray(value, each.dtype).tofile(Path(folder, f"{index}.bin"))
    for block in range(launch.blocks):
        done = subprocess.run([binary, str(block)], cwd=folder, capture_output=True, text=True, timeout=300)
        assert done.returncode == os.EX_OK, done.stderr
    for index, (each, value) in enumerate(zip(launch.parameters, values, strict=True)):
        if each.role == "out":
            value[...] = np.fromfile(Path(folder, f"{index}.bin"), each.dtype).reshape(each.shape)
    return outputs_of(launch, values, {})
