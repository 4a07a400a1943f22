// RUN: ptopy-opt %s -t cpp | filecheck %s

!tile = !pto.tile_buf<vec, 8x64xf32, valid=?x?>
!window = !pto.partition_tensor_view<?x64xf32>

// CHECK:      #include "pto/pto-inst.hpp"
// CHECK-NEXT: using namespace pto;
// CHECK:      using VecF32_8x64_Dyn = Tile<TileType::Vec, float, 8, 64, BLayout::RowMajor, -1, -1, SLayout::NoneBox, 512, PadValue::Null, CompactMode::Null>;
// CHECK:      extern "C" __global__ AICORE void tail(__gm__ float* input, int64_t rows, int64_t row) {
// CHECK-NEXT: #if defined(__DAV_VEC__)
// CHECK-NEXT:   set_mask_norm();
// CHECK-NEXT:   set_vector_mask(-1, -1);
// CHECK-NEXT:   int64_t left = rows - row;
// CHECK-NEXT:   VecF32_8x64_Dyn block(left, 64);
// CHECK-NEXT:   TASSIGN(block, 256);
// CHECK-NEXT:   GlobalTensor<float, pto::Shape<1, 1, 1, -1, 64>, pto::Stride<-1, -1, -1, 64, 1>, pto::Layout::ND>
// CHECK-SAME:     window(input + (row < 0 ? 0 : row) * 64, {1, 1, 1, left, 64}, {left * 64, left * 64, left * 64, 64, 1});
// CHECK-NEXT:   TLOAD(block, window);
// CHECK-NEXT: #endif
// CHECK-NEXT: }
func.func @tail(%input: !pto.ptr<f32>, %rows: index, %row: index) attributes {pto.entry, pto.kernel_kind = #pto.kernel_kind<vector>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %address = arith.constant 256 : i64
  %dead = arith.muli %rows, %rows : index
  %whole = pto.make_tensor_view %input, shape = [%dead, %c64], strides = [%c64, %c1] : !pto.tensor_view<?x?xf32>
  %left = arith.subi %rows, %row : index
  %block = pto.alloc_tile addr = %address valid_row = %left valid_col = %c64 : !tile
  %0 = arith.maxsi %row, %c0 : index
  %window = pto.partition_view %whole, offsets = [%0, %c0], sizes = [%left, %c64] : !pto.tensor_view<?x?xf32> -> !window
  pto.tload ins(%window : !window) outs(%block : !tile)
  return
}
