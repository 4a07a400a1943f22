// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s

!t = !pto.tile_buf<vec, 16x16xf32>
!long = !pto.tile_buf<vec, 16x64xf32>
!w = !pto.partition_tensor_view<16x16xf32>
!left = !pto.tile_buf<left, 64x16xf16, slayout=row_major>
!right = !pto.tile_buf<right, 16x64xf16, slayout=col_major>
!acc = !pto.tile_buf<acc, 64x64xf32, blayout=col_major, slayout=row_major, fractal=1024>

// CHECK-LABEL: func.func @short_chain(
// CHECK-NEXT: pto.texp
// CHECK-NEXT: pto.barrier <PIPE_V>
func.func @short_chain(%x: !t, %y: !t, %z: !t) {
  pto.texp ins(%x : !t) outs(%y : !t)
  pto.texp ins(%y : !t) outs(%z : !t)
  return
}

// A result of 16 repeats may be read at once, but what was read may not be overwritten.
// CHECK-LABEL: func.func @long_chain(
// CHECK-NEXT: pto.texp
// CHECK-NEXT: pto.texp
// CHECK-NEXT: pto.barrier <PIPE_V>
// CHECK-NEXT: pto.texp
func.func @long_chain(%x: !long, %y: !long, %z: !long) {
  pto.texp ins(%x : !long) outs(%y : !long)
  pto.texp ins(%y : !long) outs(%z : !long)
  pto.texp ins(%z : !long) outs(%x : !long)
  return
}

// CHECK-LABEL: func.func @large_sum(
// CHECK-NEXT: pto.tmatmul ins
// CHECK-NEXT: pto.tmatmul.acc
// CHECK-NEXT: pto.barrier <PIPE_M>
// CHECK-NEXT: pto.tmatmul ins
func.func @large_sum(%a: !left, %b: !right, %c: !acc) {
  pto.tmatmul ins(%a, %b : !left, !right) outs(%c : !acc)
  pto.tmatmul.acc ins(%c, %a, %b : !acc, !left, !right) outs(%c : !acc)
  pto.tmatmul ins(%a, %b : !left, !right) outs(%c : !acc)
  return
}

// CHECK-LABEL: func.func @overwritten_load(
// CHECK-NEXT: pto.tload
// CHECK-NEXT: pto.barrier <PIPE_MTE2>
func.func @overwritten_load(%old: !w, %new: !w, %x: !t) {
  pto.tload ins(%old : !w) outs(%x : !t)
  pto.tload ins(%new : !w) outs(%x : !t)
  return
}

// The factors give a product its size, and this one may have a single row.
// CHECK-LABEL: func.func @sum_of_a_tail(
// CHECK-NEXT: pto.tmatmul ins
// CHECK-NEXT: pto.barrier <PIPE_M>
!tail = !pto.tile_buf<left, 64x16xf16, valid=?x16, slayout=row_major>
func.func @sum_of_a_tail(%a: !tail, %b: !right, %c: !acc) {
  pto.tmatmul ins(%a, %b : !tail, !right) outs(%c : !acc)
  pto.tmatmul.acc ins(%c, %a, %b : !acc, !tail, !right) outs(%c : !acc)
  return
}

// Padding in place writes a few elements of a long tile.
// CHECK-LABEL: func.func @padded_in_place(
// CHECK: pto.tfillpad
// CHECK-NEXT: pto.barrier <PIPE_V>
!short = !pto.tile_buf<vec, 16x64xf32, valid=16x60>
!padded = !pto.tile_buf<vec, 16x64xf32, pad=1>
func.func @padded_in_place(%y: !padded) {
  %zero = arith.constant 0 : i64
  %x = pto.alloc_tile addr = %zero : !short
  %full = pto.alloc_tile addr = %zero : !padded
  pto.tfillpad ins(%x : !short) outs(%full : !padded)
  pto.texp ins(%full : !padded) outs(%y : !padded)
  return
}
