"""Small kernels for the simulator's tests, written as one word for each step."""

from __future__ import annotations

import re

ROW = "!pto.tile_buf<vec, 1x8xf32>"
WINDOW = "!pto.partition_tensor_view<1x8xf32>"

_CONSTANTS = "\n".join(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 2, 3, 8, 77, 1000))
_STEPS = {
    r"load (\w+)": rf"pto.tload ins(%in : {WINDOW}) outs(%\1 : {ROW})",
    r"store (\w+)": rf"pto.tstore ins(%\1 : {ROW}) outs(%out : {WINDOW})",
    r"double (\w+) (\w+)": rf"pto.tadd ins(%\1, %\1 : {ROW}, {ROW}) outs(%\2 : {ROW})",
    r"(set|wait) (\w+) (\w+) (\d)": r"pto.\1_flag[<PIPE_\2>, <PIPE_\3>, <EVENT_ID\4>]",
    r"(set|wait) (\w+) (\w+) (%\w+)": r"pto.\1_flag_dyn[<PIPE_\2>, <PIPE_\3>, \4]",
    r"(get|rls) (\w+) (\d+)": r"pto.\1_buf[#pto.pipe_event_type<\2>, \3]",
    r"barrier (\w+)": r"pto.barrier <PIPE_\1>",
    r"for (%\w+) (%\w+)": r"scf.for \1 = %c0 to \2 step %c1 {",
}


def expand(steps: str) -> str:
    """Steps are parted by `;` or line breaks. `flag P Q` is a set and its wait; the rest is IR."""
    steps = re.sub(r"\bflag (\w+ \w+)", r"set \1 0; wait \1 0", steps)
    lines = [step.strip() for step in re.split(r"[;\n]", steps) if step.strip()]
    for pattern, text in _STEPS.items():
        lines = [re.sub(f"^{pattern}$", text, line) for line in lines]
    return "\n".join(lines)


def vector_kernel(steps: str, arch: str = "a3") -> str:
    """It has the rows %a, %b and %c, the windows %in and %out, the scalars %n and %m, and a table."""
    tiles = "\n".join(
        f"%at{name} = arith.constant {32 * n} : i64\n%{name} = pto.alloc_tile addr = %at{name} : {ROW}"
        for n, name in enumerate("abc")
    )
    return f"""module attributes {{pto.target_arch = "{arch}"}} {{
func.func @kernel(%in: {WINDOW}, %out: {WINDOW}, %table: !pto.ptr<i32>, %n: index, %m: index) {{
{_CONSTANTS}
{tiles}
{expand(steps)}
pto.barrier <PIPE_ALL>
return
}}
}}"""


def fifo_kernel(
    arch: str,
    *,
    slots: int = 4,
    pushes: int = 9,
    pops: int = 9,
    split: int = 1,
    frees: int = 1,
    children: bool = False,
) -> str:
    """Cube multiplies each 16 rows of %a by %b and pushes the product. Vector stores it, doubled."""
    rows = 8 if split else 16
    left = "col_major" if arch == "a5" else "row_major"
    ring = "gm_slot_buffer = %ring : !pto.ptr<f32>, " * (arch == "a3")
    init = f"""initialize_pipe {{dir_mask = 1, slot_size = 1024, slot_num = {slots}}}
      ({ring}c2v_consumer_buf = %slots : i32, v2c_consumer_buf = %none : i32)"""
    head = f"""(%a: !pto.ptr<f16>, %b: !pto.ptr<f16>, %out: !pto.ptr<f32>, %ring: !pto.ptr<f32>LANE)
      attributes {{pto.kernel_kind = #pto.kernel_kind<KIND>}} {{
      {_CONSTANTS}
      %c16 = arith.constant 16 : index
      %none = arith.constant 0 : i32"""
    cube = f"""func.func @products{head.replace("LANE", "").replace("KIND", "cube")}
      %slots = pto.import_reserved_buffer {{name = "slots", peer_func = @doubles}} -> i32
      pto.aic_{init}
      %va = pto.make_tensor_view %a, shape = [%c1000, %c16], strides = [%c16, %c1] : !halves
      %vb = pto.make_tensor_view %b, shape = [%c16, %c16], strides = [%c16, %c1] : !halves
      %pb = pto.partition_view %vb, offsets = [%c0, %c0], sizes = [%c16, %c16] : !halves
      %ma = pto.alloc_tile : !mat
      %mb = pto.alloc_tile : !mat
      %l = pto.alloc_tile : !left
      %r = pto.alloc_tile : !right
      %product = pto.alloc_tile : !acc
      %count = arith.constant {pushes} : index
      scf.for %i = %c0 to %count step %c1 {{
        %top = arith.muli %i, %c16 : index
        %pa = pto.partition_view %va, offsets = [%top, %c0], sizes = [%c16, %c16] : !halves
        pto.tload ins(%pa : !square) outs(%ma : !mat)
        pto.tload ins(%pb : !square) outs(%mb : !mat)
        pto.barrier <PIPE_ALL>
        pto.tmov ins(%ma : !mat) outs(%l : !left)
        pto.tmov ins(%mb : !mat) outs(%r : !right)
        pto.barrier <PIPE_ALL>
        pto.tmatmul ins(%l, %r : !left, !right) outs(%product : !acc)
        pto.barrier <PIPE_ALL>
        pto.tpush_to_aiv(%product : !acc) {{split = {split}}}
      }}
      pto.barrier <PIPE_ALL>
      return
    }}"""
    vector = f"""func.func @doubles{head.replace("LANE", ", %lane: index").replace("KIND", "vector")}
      %slots = pto.reserve_buffer {{name = "slots", size = {1024 * slots},
        location = #pto.address_space<vec>, auto = true}} -> i32
      pto.aiv_{init}
      %vo = pto.make_tensor_view %out, shape = [%c1000, %c16], strides = [%c16, %c1] : !floats
      %y = pto.alloc_tile : !part
      %rows = arith.constant {rows} : index
      %share = arith.constant {16 - rows} : index
      %skip = arith.muli %lane, %share : index
      %count = arith.constant {pops} : index
      scf.for %i = %c0 to %count step %c1 {{
        %x = pto.tpop_from_aic {{split = {split}}} -> !part
        pto.barrier <PIPE_ALL>
        pto.tadd ins(%x, %x : !part, !part) outs(%y : !part)
        {f"pto.tfree_from_aic {{split = {split}}} " * frees}
        pto.barrier <PIPE_ALL>
        %top = arith.muli %i, %c16 : index
        %mine = arith.addi %top, %skip : index
        %po = pto.partition_view %vo, offsets = [%mine, %c0], sizes = [%rows, %c16] : !floats
        pto.tstore ins(%y : !part) outs(%po : !pto.partition_tensor_view<{rows}x16xf32>)
      }}
      pto.barrier <PIPE_ALL>
      return
    }}"""
    if children:
        cube, vector = f"module {{\n{cube}\n}}", f"module {{\n{vector}\n}}"
    return f"""!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!left = !pto.tile_buf<left, 16x16xf16, blayout={left}, slayout=row_major>
!right = !pto.tile_buf<right, 16x16xf16, blayout=row_major, slayout=col_major>
!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!part = !pto.tile_buf<vec, {rows}x16xf32>
!square = !pto.partition_tensor_view<16x16xf16>
!halves = !pto.tensor_view<?x?xf16>
!floats = !pto.tensor_view<?x?xf32>
module attributes {{pto.target_arch = "{arch}"}} {{
{cube}
{vector}
}}"""


def sections(cube: str, vector: str, arch: str = "a3") -> str:
    """One function with steps for each kind of core. %lane is the sub-block index, and %x an i32."""
    return f"""module attributes {{pto.target_arch = "{arch}"}} {{
func.func @kernel(%p: !pto.ptr<i32>, %x: i32) {{
{_CONSTANTS}
pto.section.cube {{
{expand(cube)}
}}
pto.section.vector {{
%lane64 = pto.get_subblock_idx
%lane = arith.index_cast %lane64 : i64 to index
{expand(vector)}
}}
return
}}
}}"""
