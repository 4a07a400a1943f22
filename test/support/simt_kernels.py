"""SIMT kernels from a few lines of IR.

In a body, `%t` is the thread's number as an i32 and `%i` as an index, `%cN` and `%iN` are those constants,
and `$name` is the type of an argument.
"""

import re
import warnings
from string import Template

import numpy as np
from simulate import _NAMES

from ptopy.sim import run

UB, GM = "!pto.ptr<i32, ub>", "!pto.ptr<i32, gm>"
NUMBER = """
%tx = pto.get_tid_x : i32
%ty = pto.get_tid_y : i32
%dx = pto.get_block_dim_x : i32
%row = arith.muli %ty, %dx : i32
%t = arith.addi %row, %tx : i32
%i = arith.index_cast %t : i32 to index
"""


def with_constants(text):
    types = {"c": "i32", "i": "index", "l": "i64"}
    found = sorted(set(re.findall(r"%([cil])(\d+)\b", text)))
    return "".join(f"%{kind}{n} = arith.constant {n} : {types[kind]}\n" for kind, n in found) + text


def section(body, threads="32, 1, 1"):
    return f"pto.section.simt<<<{threads}>>> {{{NUMBER}{body}\n}}"


def kernel(code, functions="", **types):
    """`code` is the kernel's own. `%ub` points at the start of ub."""
    parameters = ", ".join(f"%{name}: {type_}" for name, type_ in types.items())
    code = with_constants(f"%ub = pto.castptr %l0 : i64 -> {UB}\n{code}\npto.barrier <PIPE_ALL>")
    text = f"func.func @kernel({parameters}) attributes {{pto.entry}} {{\n{code}\nreturn\n}}\n{functions}"
    module = f'module attributes {{pto.target_arch = "a5", pto.backend = "vpto"}} {{\n{text}\n}}\n'
    return Template(module).substitute(types, ub=UB)


def run_code(code, functions="", types={}, **arrays):  # noqa: B006
    """Run on copies of the arrays, and return them by name, with the `warnings`."""
    arrays = {name: array.copy() for name, array in arrays.items()}
    spelled = {name: f"!pto.ptr<{types.get(name) or _NAMES[array.dtype]}>" for name, array in arrays.items()}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        run(kernel(code, functions, **spelled), *arrays.values())
    return arrays | {"warnings": [str(each.message) for each in caught]}


def each_thread(body, threads="32, 1, 1", functions="", **arrays):
    """The i32 `%r` of each thread."""
    count = np.prod([int(extent) for extent in threads.split(",")])
    code = section(f"{body}\npto.store %r, %out[%i] : $out, i32", threads)
    after = run_code(code, functions, out=np.zeros(count, np.int32), **arrays)
    assert not after["warnings"]
    return after["out"].tolist()


def mapped(line, result, *operands):
    """`%r = line` on `%a`, `%b` and `%c`, with a thread for each element. `result` is a NumPy type."""
    arrays = dict(zip(("pa", "pb", "pc"), operands, strict=False), out=np.zeros(len(operands[0]), result))
    types = {name: _NAMES[array.dtype] for name, array in arrays.items()}
    loads = "".join(f"%{p[1]} = pto.load %{p}[%i] : ${p} -> {types[p]}\n" for p in arrays if p != "out")
    body = f"{loads}%r = {line}\npto.store %r, %out[%i] : $out, {types['out']}"
    return run_code(section(body, f"{len(operands[0])}, 1, 1"), **arrays)["out"]
