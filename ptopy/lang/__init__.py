"""Write kernels in Python: `import ptopy.lang as pto`. Only the names in `__all__` are public.

docs/lang.md is the manual. `tracer.py` says how to add an op.
"""

from ptopy.lang.channels import fifo, flag
from ptopy.lang.control import otherwise, range, section, trace, when
from ptopy.lang.copies import copy, load
from ptopy.lang.dtypes import bf16, f16, f32, i8, i32
from ptopy.lang.elementwise import (
    add,
    arange,
    divide,
    exp,
    full,
    log,
    maximum,
    minimum,
    multiply,
    rsqrt,
    sqrt,
    subtract,
)
from ptopy.lang.kernel import jit, subkernel
from ptopy.lang.launch import grid, lane, workspace
from ptopy.lang.masks import where
from ptopy.lang.products import matmul
from ptopy.lang.reductions import topk
from ptopy.lang.scalars import ceildiv
from ptopy.lang.signature import In, Out
from ptopy.lang.threads import parallel, simt, sync_threads, thread_index
from ptopy.lang.tiles import ring, tile
from ptopy.lang.tuning import autotune

__all__ = [
    "In",
    "Out",
    "add",
    "arange",
    "autotune",
    "bf16",
    "ceildiv",
    "copy",
    "divide",
    "exp",
    "f16",
    "f32",
    "fifo",
    "flag",
    "full",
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
    "otherwise",
    "parallel",
    "range",
    "ring",
    "rsqrt",
    "section",
    "simt",
    "sqrt",
    "subkernel",
    "subtract",
    "sync_threads",
    "thread_index",
    "tile",
    "topk",
    "trace",
    "when",
    "where",
    "workspace",
]
