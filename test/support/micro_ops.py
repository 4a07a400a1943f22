"""Pieces of kernels in micro-ops, for `run_op`."""

from simulate import Argument, run_op

NAMES = {"float32": "f32", "float16": "f16", "bfloat16": "bf16"}
NAMES |= {"float8_e4m3fn": "f8E4M3FN", "float8_e5m2": "f8E5M2"}
NAMES |= {f"{sign}int{bits}": f"{sign}i{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
M32, F32 = "!pto.mask<b32>", "!pto.vreg<64xf32>"


def ub(content):
    return Argument(f"!pto.ptr<{NAMES[content.dtype.name]}, ub>", content)


def vreg(content):
    return f"!pto.vreg<{256 // content.itemsize}x{NAMES[content.dtype.name]}>"


def run(body, **arguments):
    return run_op(f"%zero = arith.constant 0 : index\n{body}", "a5", **arguments)


def store(value, name, content):
    bits = min(content.itemsize * 8, 32)
    return (
        f'%all_{name} = pto.pset_b{bits} "PAT_ALL" : !pto.mask<b{bits}>\n'
        f"pto.vsts {value}, %{name}[%zero], %all_{name} : {vreg(content)}, ${name}, !pto.mask<b{bits}>\n"
    )
