"""Write kernels in Python: `import ptopy.lang as pto`. Only the names in `__all__` are public.

docs/lang.md is the manual. `tracer.py` says how to add an op.
"""

from ptopy.lang import integers, rearranging, scattered_copies, slices  # noqa: F401 (they fill `METHODS`)
from ptopy.lang.allocation import full, tile
from ptopy.lang.channels import fifo, flag
from ptopy.lang.control import otherwise, range, section, trace, when
from ptopy.lang.copies import copy, load
from ptopy.lang.debugging import check_that, print
from ptopy.lang.dtypes import bf16, e8m0, f16, f32, i8, i32
from ptopy.lang.elementwise import (
    add,
    arange,
    divide,
    exp,
    log,
    maximum,
    minimum,
    multiply,
    rsqrt,
    sqrt,
    subtract,
)
from ptopy.lang.gathers import gather, scatter
from ptopy.lang.kernel import jit, subkernel
from ptopy.lang.lanes import lane
from ptopy.lang.launch import grid, workspace
from ptopy.lang.masks import where
from ptopy.lang.products import matmul
from ptopy.lang.raw_ops import op
from ptopy.lang.scalars import ceildiv
from ptopy.lang.scales import pack_mx_scales, pack_scales
from ptopy.lang.signature import Dynamic, In, Out
from ptopy.lang.sorting import topk
from ptopy.lang.threads import parallel, simt, sync_threads, thread_index
from ptopy.lang.tiles import ring
from ptopy.lang.transcendentals import cos, erf, sigmoid, sin, tanh
from ptopy.lang.tuning import autotune
from ptopy.lang.variables import var

__all__ = [
    "Dynamic",
    "In",
    "Out",
    "add",
    "arange",
    "autotune",
    "bf16",
    "ceildiv",
    "check_that",
    "copy",
    "cos",
    "divide",
    "e8m0",
    "erf",
    "exp",
    "f16",
    "f32",
    "fifo",
    "flag",
    "full",
    "gather",
    "grid",
    "i8",
    "i32",
    "jit",
    "lane",
    "load",
    "log",
    "matmul",
    "maximum",
    "minimum",
    "multiply",
    "op",
    "otherwise",
    "pack_mx_scales",
    "pack_scales",
    "parallel",
    "print",
    "range",
    "ring",
    "rsqrt",
    "scatter",
    "section",
    "sigmoid",
    "simt",
    "sin",
    "sqrt",
    "subkernel",
    "subtract",
    "sync_threads",
    "tanh",
    "thread_index",
    "tile",
    "topk",
    "trace",
    "var",
    "when",
    "where",
    "workspace",
]
