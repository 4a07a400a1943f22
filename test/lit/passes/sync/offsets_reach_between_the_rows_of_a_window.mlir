// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s

!wide = !pto.tile_buf<vec, 2x16xf32>
!half = !pto.tile_buf<vec, 2x8xf32>

// Element 8 from the start of %left is the first of %right.
// CHECK:      pto.texpands
// CHECK-NEXT: pto.set_flag[<PIPE_V>, <PIPE_S>
// CHECK-NEXT: pto.wait_flag[<PIPE_V>, <PIPE_S>
// CHECK-NEXT: pto.tgetval
func.func @read(%x: f32, %out: !pto.ptr<f32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %tile = pto.alloc_tile : !wide
  %left = pto.subview %tile[%c0, %c0] sizes [2, 8] : !wide -> !half
  %right = pto.subview %tile[%c0, %c8] sizes [2, 8] : !wide -> !half
  pto.texpands ins(%x : f32) outs(%right : !half)
  %y = pto.tgetval ins(%left, %c8 : !half, index) outs : f32
  pto.store_scalar %y, %out[%c0] : !pto.ptr<f32>, f32
  return
}
