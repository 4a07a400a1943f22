// RUN: ptopy-opt %s -p pto-check-operand-overlap --verify-diagnostics

!l = !pto.tile_buf<left, 16x16xf16, slayout=row_major>
!r = !pto.tile_buf<right, 16x16xf16, slayout=col_major>
!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>

func.func @sums(%l: !l, %r: !r, %n: index) {
  %low = arith.constant 0 : i64
  %high = arith.constant 1024 : i64
  %start = pto.alloc_tile addr = %low : !acc
  %same = scf.for %i = %n to %n step %n iter_args(%sum = %start) -> !acc {
    %more = pto.alloc_tile addr = %low : !acc
    pto.tmatmul.acc ins(%sum, %l, %r : !acc, !l, !r) outs(%more : !acc)
    scf.yield %more : !acc
  }
  %moved = scf.for %i = %n to %n step %n iter_args(%sum = %same) -> !acc {
    %more = pto.alloc_tile addr = %high : !acc
    // expected-warning @+1 {{expects acc_in and dst at one address}}
    pto.tmatmul.acc ins(%sum, %l, %r : !acc, !l, !r) outs(%more : !acc)
    scf.yield %more : !acc
  }
  return
}
