"""An export is built by a mock of the vendor's compiler, and launched on a mock runtime and a mock torch."""

import ctypes
import os
import runpy
import shutil
import subprocess
import sys
from collections import namedtuple
from types import SimpleNamespace

import numpy as np
import pytest

import ptopy
import ptopy.lang as pto

pytestmark = pytest.mark.skipif(not shutil.which("g++"), reason="there is no g++")

Device = namedtuple("Device", "type")
NPU, STREAM, FFTS = Device("npu"), 0x5700_0000_0001, 0xFF75_0000_0000

# It keeps the kernel's real signature, so the launcher must agree with it. The body records the arguments.
BISHENG = r'''
import re, subprocess, sys
from pathlib import Path

Path("flags.txt").write_text(" ".join(sys.argv))
launcher = Path(next(each for each in sys.argv if each.endswith(".cpp"))).read_text()
kernel = Path(re.search(r'#include "(.*)"', launcher)[1]).read_text()
head, parameters = re.search(r'(extern "C" __global__ .*\((.*)\)) \{', kernel).groups()
names = [each.split()[-1] for each in parameters.split(", ")]
body = "".join(f"seen[{place}] = number({name});" for place, name in enumerate(names, 2))
mock = """
#define __gm__
#define __global__
#define AICORE
struct half { short bits; };
extern "C" { double seen[32]; int ffts_status; }
template <typename T> double number(T* pointer) { return (uint64_t)pointer; }
template <typename T> double number(T value) { return value; }
extern "C" int32_t rtGetC2cCtrlAddr(uint64_t* at, uint32_t*) { *at = 0xFF7500000000; return ffts_status; }
"""
launcher = re.sub(r'#include ".*"', f"{mock}{head} {{ {body} }}", launcher)
launcher = re.sub(r"(::\w+)<<<(\w+), nullptr, (\w+)>>>", r"seen[0] = \2; seen[1] = number(\3); \1", launcher)
command = ["g++", "-xc++", "-Wall", "-Werror", "-shared", "-fPIC", "-", *sys.argv[-2:]]
subprocess.run(command, input=launcher, text=True, check=True)
'''


class Tensor:
    def __init__(self, array, device=NPU):
        self.array, self.device, self.shape, self.dtype = array, device, array.shape, array.dtype.name

    def stride(self):
        return [each // self.array.itemsize for each in self.array.strides]

    def is_contiguous(self):
        return self.array.flags.c_contiguous

    def data_ptr(self):
        return self.array.ctypes.data


@pytest.fixture
def built(tmp_path, monkeypatch):
    """Exports and builds a kernel. The result has its `launch`, what the kernel has `seen`, and more."""
    made = []

    def empty_strided(shape, strides, dtype, device):
        room = np.empty(shape[0] * strides[0], dtype)
        steps = [each * room.itemsize for each in strides]
        made.append(Tensor(np.lib.stride_tricks.as_strided(room, shape, steps), device))
        return made[-1]

    npu = SimpleNamespace(
        current_stream=lambda device: SimpleNamespace(_as_parameter_=ctypes.c_void_p(STREAM))
    )
    types = {name: name for name in ("float16", "float32", "int8", "uint8")}
    torch = SimpleNamespace(npu=npu, device=Device, empty_strided=empty_strided, **types)
    monkeypatch.setitem(sys.modules, "torch", torch)
    (tmp_path / "bisheng").write_text(f"#!{sys.executable}\n{BISHENG}")
    (tmp_path / "bisheng").chmod(0o755)
    places = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "PTO_ISA_ROOT": "/isa", "ASCEND_HOME_PATH": "/cann"}

    def build(kernel, **sizes):
        name, folder = kernel.__name__, tmp_path / "out dir"
        kernel.export(folder, **sizes)
        subprocess.run(["sh", folder / f"build_{name}.sh"], env=os.environ | places, check=True)
        library = ctypes.CDLL(str(folder / f"lib{name}.so"))
        return SimpleNamespace(
            launch=runpy.run_path(str(folder / f"{name}_npu.py"))["launch"],
            seen=(ctypes.c_double * 32).in_dll(library, "seen"),
            status=ctypes.c_int.in_dll(library, "ffts_status"),
            flags=(folder / "flags.txt").read_text().split(),
            made=made,
        )

    return build


Rows = pto.Dynamic("rows", most=4096)


@pto.jit(target="a5")
def scale(
    x: pto.In(pto.f32, Rows, 64, strides=(pto.Dynamic("pitch"), 1)),
    y: pto.Out(pto.f32, Rows, 64),
    factor: pto.f32,
    shift: pto.i8,
):
    first = pto.grid(pto.ceildiv(x.shape[0], 16)) * 16
    y[first : first + 16] = pto.load(x[first : first + 16]) * factor + shift


@pto.jit
def mixed(a: pto.In(pto.f16, 16, 16), y: pto.Out(pto.f32, 16, 16)):
    staged, ready = pto.workspace((16, 16), pto.f32), pto.flag("cube")
    staged[...] = pto.load(a, "mat") @ pto.load(a, "mat")
    ready.set()
    ready.wait()
    mine = slice(pto.lane() * 8, pto.lane() * 8 + 8)
    y[mine] = pto.exp(pto.load(staged[mine]))


def test_one_build_serves_each_size(built):
    kernel = built(scale)
    assert {"--cce-aicore-arch=dav-c310-vec", "-DREGISTER_BASE", "-I/isa/include"} <= set(kernel.flags)
    for rows, blocks in (1, 1), (33, 3):
        x = Tensor(np.zeros((rows, 80), "f4")[:, :64])
        y = kernel.launch(x, factor=1.5, shift=-3)
        assert y.shape == (rows, 64) and y.is_contiguous()
        assert kernel.seen[:8] == [blocks, STREAM, x.data_ptr(), y.data_ptr(), 1.5, -3, rows, 80]


def test_the_launcher_adds_the_workspace_and_the_counters(built):
    kernel, a, y = built(mixed), Tensor(np.zeros((16, 16), "f2")), Tensor(np.zeros((16, 16), "f4"))
    assert {"--cce-aicore-arch=dav-c220", "-DMEMORY_BASE"} <= set(kernel.flags)
    assert kernel.launch(a, y) is y
    [workspace] = kernel.made
    assert workspace.shape == (1, 16, 16)
    assert kernel.seen[:6] == [1, STREAM, a.data_ptr(), y.data_ptr(), workspace.data_ptr(), FFTS]
    kernel.status.value = 207000
    with pytest.raises(RuntimeError, match="207000"):
        kernel.launch(a)


def test_the_wrapper_launches_nothing_that_would_go_wrong(built):
    kernel, x = built(scale), np.zeros((8, 64), "f4")
    for arguments, message in [
        ((Tensor(x, Device("cpu")), None, 1.0, 0), "on one NPU"),
        ((Tensor(x.astype("f2")), None, 1.0, 0), "2 axes of float32"),
        ((Tensor(x[:, :32]), None, 1.0, 0), "extent 64, got 32"),
        ((Tensor(x), Tensor(x[:4]), 1.0, 0), "extent 8, got 4"),
        ((Tensor(x), Tensor(np.asfortranarray(x)), 1.0, 0), "contiguous"),
        ((Tensor(np.asfortranarray(x)), None, 1.0, 0), "stride 1, got 8"),
        ((Tensor(np.zeros((5000, 64), "f4")), None, 1.0, 0), "at most 4096"),
        ((Tensor(x), None, 1.0, 200), "cannot be 200"),
        ((Tensor(x), None, 1.0), "'shift' is missing"),
        ((Tensor(x), None, 1.0, 0, 0), "at most once"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            kernel.launch(*arguments)
    assert not any(kernel.seen)


def test_the_wrapper_makes_no_output_whose_elements_overlap(built):
    strides = (pto.Dynamic("pitch"), 1)

    @pto.jit
    def widen(x: pto.In(pto.f32, 4, 8, strides=strides), y: pto.Out(pto.f32, 4, 16, strides=strides)):
        y[:, :8] = y[:, 8:] = pto.load(x)

    kernel, x = built(widen), np.zeros((4, 16), "f4")[:, :8]
    assert kernel.launch(Tensor(x)).stride() == [16, 1]
    with pytest.raises(ValueError, match="'y' would overlap"):
        kernel.launch(Tensor(x.copy()))


def test_an_export_replaces_only_its_own_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    mixed.export(tmp_path)
    mixed.export(tmp_path)
    assert (tmp_path / "mixed.cpp").read_text().endswith(mixed.cpp())
    (tmp_path / "scale.cpp").write_text("mine")
    with pytest.raises(ptopy.CompileError, match="a file that ptopy did not write"):
        scale.export(tmp_path)
    names = ["build_mixed.sh", "mixed.cpp", "mixed_launch.cpp", "mixed_npu.py", "notes.txt", "scale.cpp"]
    assert sorted(os.listdir(tmp_path)) == names
