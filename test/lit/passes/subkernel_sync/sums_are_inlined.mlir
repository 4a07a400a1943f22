// RUN: ptopy-opt %s -p pto-inline-backend-helpers,pto-plan-memory,pto-check-operand-overlap,cse 2>&1 | filecheck %s

// The sum starts in the caller, goes on in a sibling's own tile, and comes back.
// CHECK-NOT: warning
// CHECK:     func.func @kernel
// CHECK:     pto.alloc_tile addr = [[AT:%.*]] : !pto.tile_buf<acc
// CHECK:     pto.alloc_tile addr = [[AT]] : !pto.tile_buf<acc
// CHECK:     pto.tmatmul.acc
// CHECK:     func.func @more
!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!left = !pto.tile_buf<left, 16x16xf16, slayout=row_major>
!right = !pto.tile_buf<right, 16x16xf16, slayout=col_major>
!part = !pto.partition_tensor_view<16x16xf32>
module {
  module attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    func.func private @more(!acc, !left, !right) -> !acc
    func.func @kernel(%a: !left, %b: !right, %out: !part) {
      %first = pto.alloc_tile : !acc
      pto.tmatmul ins(%a, %b : !left, !right) outs(%first : !acc)
      %sum = call @more(%first, %a, %b) : (!acc, !left, !right) -> !acc
      pto.tstore ins(%sum : !acc) outs(%out : !part)
      return
    }
  }
  module attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    func.func @more(%old: !acc, %a: !left, %b: !right) -> !acc {
      %new = pto.alloc_tile : !acc
      pto.tmatmul.acc ins(%old, %a, %b : !acc, !left, !right) outs(%new : !acc)
      return %new : !acc
    }
  }
}
// EXAMPLE: pto-inline-backend-helpers
