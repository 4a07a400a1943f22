"""PyPTO edits the C++ as text and wraps it in an entry of its own. The result must still compile."""

import re
import shutil
import subprocess

import pytest

import ptopy

KERNEL = """
!tile = !pto.tile_buf<vec, 8x8xf32>
!window = !pto.partition_tensor_view<8x8xf32>
func.func private @row_of(%table: !pto.ptr<i32>, %i: index) -> index {
  %raw = pto.load_scalar %table[%i] : !pto.ptr<i32> -> i32
  %row = arith.index_cast %raw : i32 to index
  return %row : index
}
func.func @kernel(%Tensor: !pto.ptr<f32>, %table: !pto.ptr<i32>, %AICORE: index)
    attributes {pto.entry, pto.kernel_kind = #pto.kernel_kind<vector>} {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %row = call @row_of(%table, %AICORE) : (!pto.ptr<i32>, index) -> index
  %all = pto.make_tensor_view %Tensor, shape = [%c8, %c8], strides = [%c8, %c1] : !pto.tensor_view<?x?xf32>
  %part = pto.partition_view %all, offsets = [%row, %c1], sizes = [%c8, %c8] : !pto.tensor_view<?x?xf32>
  %tile = pto.alloc_tile : !tile
  pto.tload ins(%part : !window) outs(%tile : !tile)
  pto.tstore ins(%tile : !tile) outs(%part : !window)
  return
}
"""

# Just enough of the library, and of PyPTO's wrapper, for that kernel.
WRAPPER = """
#include <stdint.h>
#define __aicore__
#define __gm__
#define __DAV_VEC__
namespace pto {
enum class TileType { Vec }; enum class BLayout { RowMajor }; enum class SLayout { NoneBox };
enum class PadValue { Null }; enum class CompactMode { Null }; enum class Layout { ND };
enum { PIPE_MTE2, PIPE_MTE3, PIPE_ALL, EVENT_ID0 };
template <auto...> struct Shape {};
template <auto...> struct Stride {};
template <auto, class, auto...> struct Tile {};
template <class T, class, class, auto> struct GlobalTensor { GlobalTensor(T *); };
void TASSIGN(...), TLOAD(...), TSTORE(...), set_flag(...), wait_flag(...), pipe_barrier(...);
void set_mask_norm(), set_vector_mask(int, int);
}
using namespace pto;
struct ChipTensor { float *data; };
BODY
void kernel_entry(ChipTensor *tensor, int32_t *table) { kernel(tensor->data, table, 3); }
"""


def edited(cpp):
    dropped = ('#include "pto/pto-inst', "using namespace pto;", "set_ffts_base_addr(")
    cpp = "\n".join(line for line in cpp.splitlines() if not line.strip().startswith(dropped))
    for pattern, replacement in {
        r"\bTensor\b": "ChipTensor",
        r'(extern "C" )?(__global__ )?AICORE void': "static __aicore__ void",
        r"\bAICORE\b": "__aicore__",
    }.items():
        cpp = re.sub(pattern, replacement, cpp)
    return cpp


@pytest.mark.skipif(shutil.which("g++") is None, reason="needs g++")
def test_the_edited_cpp_compiles():
    cpp = ptopy.compile(KERNEL)
    assert re.findall(r"AICORE void (\w+)\(", cpp) == ["kernel"]  # how PyPTO finds the kernels
    command = ["g++", "-std=c++17", "-fsyntax-only", "-xc++", "-"]
    done = subprocess.run(command, input=WRAPPER.replace("BODY", edited(cpp)), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
