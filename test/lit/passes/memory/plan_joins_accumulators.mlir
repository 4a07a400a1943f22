// RUN: ptopy-opt %s -p pto-plan-memory | filecheck %s

!l = !pto.tile_buf<left, 16x16xf16, slayout=row_major>
!r = !pto.tile_buf<right, 16x16xf16, slayout=col_major>
!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!out = !pto.partition_tensor_view<16x16xf32>

// The NPU adds to dst whatever acc_in is, so the two have to be the same bytes.
// CHECK-LABEL: func.func @a_chain_has_one_address(
// CHECK-COUNT-3: arith.constant 0 : i64
func.func @a_chain_has_one_address(%l: !l, %r: !r, %out: !out) {
  %first = pto.alloc_tile : !acc
  %second = pto.alloc_tile : !acc
  %third = pto.alloc_tile : !acc
  pto.tmatmul ins(%l, %r : !l, !r) outs(%first : !acc)
  pto.tmatmul.acc ins(%first, %l, %r : !acc, !l, !r) outs(%second : !acc)
  pto.tmatmul.acc ins(%second, %l, %r : !acc, !l, !r) outs(%third : !acc)
  pto.tstore ins(%third : !acc) outs(%out : !out)
  return
}

// CHECK-LABEL: func.func @not_if_the_first_is_read_again(
// CHECK: arith.constant 0 : i64
// CHECK: arith.constant 1024 : i64
func.func @not_if_the_first_is_read_again(%l: !l, %r: !r, %out: !out) {
  %first = pto.alloc_tile : !acc
  %second = pto.alloc_tile : !acc
  pto.tmatmul ins(%l, %r : !l, !r) outs(%first : !acc)
  pto.tmatmul.acc ins(%first, %l, %r : !acc, !l, !r) outs(%second : !acc)
  pto.tstore ins(%first : !acc) outs(%out : !out)
  return
}
