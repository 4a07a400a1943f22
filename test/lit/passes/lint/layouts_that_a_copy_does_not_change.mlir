// RUN: ptopy-opt %s -p pto-lint --pto-arch=a5 --verify-diagnostics

!column = !pto.tile_buf<vec, 16x1xf32, blayout=col_major>
!row = !pto.tile_buf<vec, 1x16xf32>
!rows = !pto.tile_buf<vec, 32x32xf16>
!boxes = !pto.tile_buf<vec, 32x32xf16, blayout=col_major, slayout=row_major>
!short = !pto.tile_buf<vec, 32x32xf16, valid=9x32, blayout=col_major, slayout=row_major>
!mat = !pto.tile_buf<mat, 32x32xf16, blayout=col_major, slayout=row_major>
func.func @k(%column: !column, %row: !row, %rows: !rows, %boxes: !boxes, %more: !boxes, %short: !short, %mat: !mat) {
  // expected-warning @+1 {{changes the layout, which the library's move within vec does not do}}
  pto.tmov ins(%column : !column) outs(%row : !row)
  pto.tmov ins(%rows : !rows) outs(%boxes : !boxes)
  // expected-warning @+1 {{laid out for 16 rows, but they will be read as laid out for 32}}
  pto.tmov ins(%rows : !rows) outs(%short : !short)
  // expected-warning @+1 {{moves column-major boxes}}
  pto.tmov ins(%boxes : !boxes) outs(%more : !boxes)
  pto.tmov ins(%boxes : !boxes) outs(%mat : !mat)
  // expected-warning @+1 {{the library keeps the order of the bytes}}
  pto.tmov ins(%rows : !rows) outs(%mat : !mat)
  return
}
