// RUN: ptopy-opt %s -p pto-resolve-buffer-select --split-input-file --verify-diagnostics | filecheck %s

!wide = !pto.tile_buf<vec, 2x16xf32, pad=1>
!row = !pto.tile_buf<vec, 1x8xf32, pad=1>

// CHECK: pto.tfillpad {{.*}} outs(%{{.*}} : !pto.tile_buf<vec, 1x8xf32, pad=1>)
func.func @one_row(%tile: !wide, %src: !pto.tile_buf<vec, 1x8xf32, valid=1x3>) {
  %c0 = arith.constant 0 : index
  %window = pto.subview %tile[%c0, %c0] sizes [1, 8] : !wide -> !row
  pto.tfillpad ins(%src : !pto.tile_buf<vec, 1x8xf32, valid=1x3>) outs(%window : !row)
  return
}
// EXAMPLE: pto-resolve-buffer-select

// -----

!wide = !pto.tile_buf<vec, 2x16xf32, pad=1>
!half = !pto.tile_buf<vec, 2x8xf32, pad=1>

func.func @two_rows(%tile: !wide, %src: !pto.tile_buf<vec, 2x8xf32, valid=1x3>) {
  %c0 = arith.constant 0 : index
  %window = pto.subview %tile[%c0, %c0] sizes [2, 8] : !wide -> !half
  // expected-error @+1 {{would overrun a subview that is narrower than its source}}
  pto.tfillpad ins(%src : !pto.tile_buf<vec, 2x8xf32, valid=1x3>) outs(%window : !half)
  return
}
