"""LLVM IR from a few lines of micro-ops, and LLVM's own tools where they are installed."""

import re
import shutil
import subprocess

import pytest

import ptopy
from ptopy.backend.llvm.modules import lower_modules
from ptopy.backend.llvm.spelling import Naming
from ptopy.backend.llvm.text import llvm_text

_LANES = {"f": "64xf32", "h": "128xf16", "bf": "128xbf16", "i": "64xi32", "u": "64xui32", "s": "128xi16"}
_LANES |= {"us": "128xui16", "b": "256xi8", "ub": "256xui8", "l": "32xi64", "e": "256xf8E4M3FN"}
_LANES |= {"hif": "256x!pto.hif8", "four": "256x!pto.f4E2M1x2"}
# The values that a line may use. `$name` is the type of one.
VALUES = {name: f"!pto.vreg<{lanes}>" for name, lanes in _LANES.items()}
VALUES |= {"g": VALUES["f"], "align": "!pto.align"}
VALUES |= {f"m{bits}": f"!pto.mask<b{bits}>" for bits in (8, 16, 32)}
VALUES |= {"x": "f32", "half": "f16", "byte": "i8", "short": "i16", "word": "i32", "n": "i64", "k": "index"}
VALUES |= {"pair": "vector<2xf16>", "bit": "i1"}
VALUES |= {f"p{name}": f"!pto.ptr<{lanes.partition('x')[2]}, ub>" for name, lanes in _LANES.items()}
VALUES |= {space: f"!pto.ptr<f16, {space}>" for space in ("gm", "l1", "l0a", "l0b", "fb")}
VALUES |= {"l0c": "!pto.ptr<f32, l0c>", "bt": "!pto.ptr<f32, bt>", "gmi": "!pto.ptr<i32, gm>"}


def lowered(text, naming="release"):
    """The modules in the `llvm` dialect, with no pass run first."""
    from_text = ptopy.parse(text, arch="a5")
    return list(lower_modules([[from_text]], Naming(naming))[0].values())


def function_of(line, kind="vector"):
    """It takes the values that the line uses, and a register, so that it needs no scope.

    `%cN` is that constant as an i64, and `%kN` as an index. SIMT ops may stand in a private function.
    """
    used = [name for name in dict.fromkeys([*re.findall(r"%(\w+)", line), "align"]) if name in VALUES]
    types = {"c": "i64", "k": "index"}
    constants = sorted(set(re.findall(r"%([ck])(\d+)\b", line)))
    start = "".join(f"%{each}{n} = arith.constant {n} : {types[each]}\n" for each, n in constants)
    body = re.sub(r"\$(\w+)", lambda found: VALUES[found[1]], line)
    parameters = ", ".join(f"%{name}: {VALUES[name]}" for name in used)
    function = f"func.func private @f({parameters}) {{\n{start}{body}\nreturn\n}}"
    return f"module attributes {{pto.kernel_kind = #pto.kernel_kind<{kind}>}} {{\n{function}\n}}", used


def calls_of(line, naming="release", kind="vector"):
    """`name(operands)` for each call, and the text. A value that the line computes is `_`."""
    source, used = function_of(line, kind)
    (module,) = lowered(source, naming)
    module.verify()
    text = llvm_text(module)

    def operand(typed):
        value = typed.split()[-1]
        if value.startswith("%"):
            return (used[int(value[1:]) :] or "_")[0]
        return hex(int(value) % 2**64) if re.fullmatch(r"-?\d{4,}", value) else value

    calls = re.findall(r"call .* @llvm\.(?:hivm\.)?([\w.]+)\((.*)\)", text)
    return " ".join(
        f"{name}({', '.join(map(operand, filter(None, given.split(', '))))})" for name, given in calls
    ), text


def stock(text):
    """Without the types and the calling convention that only the vendor's LLVM has."""
    text = re.sub(r"(?<![\w.])(hifloat8|float8e\dm\d|float4e\dm\dx2)\b", "i8", text)
    return re.sub(r"^attributes (#\d+) .*", r"attributes \1 = { nounwind }", text, flags=re.M).replace(
        " simt_entry ", " fastcc "
    )


def run_tool(name, text, *flags):
    """The test is skipped without it, or with one from before the opaque pointers of LLVM 15."""
    path = shutil.which(f"{name}-19") or shutil.which(name) or pytest.skip(f"{name} is not on the PATH")
    version = subprocess.run([path, "--version"], capture_output=True, text=True, check=True).stdout
    if int(re.search(r"version (\d+)", version)[1]) < 15:
        pytest.skip(f"{path} is too old")
    return subprocess.run([path, *flags], input=stock(text), capture_output=True, text=True, check=False)
