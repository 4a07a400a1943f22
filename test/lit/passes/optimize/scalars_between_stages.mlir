// RUN: ptopy-opt %s -p pto-prefetch-loads --compare-each 2>/dev/null | filecheck %s

!t = !pto.tile_buf<vec, 16x64xf32>
!w = !pto.partition_tensor_view<16x64xf32>
!v = !pto.tensor_view<?x?xf32>

// The second load needs the row that the first tile names. So does the sum, which cannot run a trip ahead.
// CHECK-LABEL: @yielded
// CHECK-NOT: scf.if
func.func @yielded(%rows: !pto.partition_tensor_view<1x8xi32>, %in_start: !pto.ptr<f32>, %out: !w) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %zero = arith.constant 0 : i32
  %low = arith.constant 0 : i64
  %high = arith.constant 4096 : i64
  %in = pto.make_tensor_view %in_start, shape = [%c64, %c64], strides = [%c64, %c1] : !v
  %total = scf.for %i = %c0 to %c16 step %c1 iter_args(%sum = %zero) -> i32 {
    %table = pto.alloc_tile addr = %high : !pto.tile_buf<vec, 1x8xi32>
    pto.tload ins(%rows : !pto.partition_tensor_view<1x8xi32>) outs(%table : !pto.tile_buf<vec, 1x8xi32>)
    %named = pto.tgetval ins(%table, %c0 : !pto.tile_buf<vec, 1x8xi32>, index) outs : i32
    %any = arith.index_cast %named : i32 to index
    %row = arith.andi %any, %c16 : index
    %from = pto.partition_view %in, offsets = [%row, %c0], sizes = [%c16, %c64] : !v -> !w
    %x = pto.alloc_tile addr = %low : !t
    pto.tload ins(%from : !w) outs(%x : !t)
    pto.tstore ins(%x : !t) outs(%out : !w)
    %next = arith.addi %sum, %named : i32
    scf.yield %next : i32
  }
  return %total : i32
}
