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

// CHECK-LABEL: func.func @through_a_branch_and_a_loop(
// CHECK-COUNT-3: arith.constant 0 : i64
func.func @through_a_branch_and_a_loop(%l: !l, %r: !r, %out: !out, %n: index, %is_first: i1) {
  %start = pto.alloc_tile : !acc
  %total = scf.for %i = %n to %n step %n iter_args(%sum = %start) -> !acc {
    %next = scf.if %is_first -> !acc {
      %product = pto.alloc_tile : !acc
      pto.tmatmul ins(%l, %r : !l, !r) outs(%product : !acc)
      scf.yield %product : !acc
    } else {
      %more = pto.alloc_tile : !acc
      pto.tmatmul.acc ins(%sum, %l, %r : !acc, !l, !r) outs(%more : !acc)
      scf.yield %more : !acc
    }
    scf.yield %next : !acc
  }
  pto.tstore ins(%total : !acc) outs(%out : !out)
  return
}

// CHECK-LABEL: func.func @not_if_the_start_is_read_after_the_loop(
// CHECK: arith.constant 0 : i64
// CHECK: arith.constant 1024 : i64
func.func @not_if_the_start_is_read_after_the_loop(%l: !l, %r: !r, %out: !out, %n: index) {
  %start = pto.alloc_tile : !acc
  pto.tmatmul ins(%l, %r : !l, !r) outs(%start : !acc)
  %total = scf.for %i = %n to %n step %n iter_args(%sum = %start) -> !acc {
    %more = pto.alloc_tile : !acc
    pto.tmatmul.acc ins(%sum, %l, %r : !acc, !l, !r) outs(%more : !acc)
    scf.yield %more : !acc
  }
  pto.tstore ins(%start : !acc) outs(%out : !out)
  return
}
