// RUN: ptopy-opt %s -p pto-resolve-buffer-select --verify-diagnostics

!left = !pto.tile_buf<left, 16x16xf16, slayout=row_major>
!right = !pto.tile_buf<right, 16x32xf16, slayout=col_major>
!thin = !pto.tile_buf<right, 16x16xf16, slayout=col_major>
!tall = !pto.tile_buf<acc, 32x32xf32, blayout=col_major, slayout=row_major, fractal=1024>
!two = !pto.tile_buf<acc, 16x32xf32, blayout=col_major, slayout=row_major, fractal=1024>
!one = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>

func.func @upper_rows(%a: !left, %b: !right, %c: !thin, %sum: !tall) {
  %c0 = arith.constant 0 : index
  %two = pto.subview %sum[%c0, %c0] sizes [16, 32] : !tall -> !two
  // expected-warning @+1 {{uses a subview with gaps between its boxes}}
  pto.tmatmul ins(%a, %b : !left, !right) outs(%two : !two)
  %one = pto.subview %sum[%c0, %c0] sizes [16, 16] : !tall -> !one
  pto.tmatmul ins(%a, %c : !left, !thin) outs(%one : !one)
  return
}
