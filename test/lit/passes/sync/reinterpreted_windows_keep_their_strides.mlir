// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s

!t = !pto.tile_buf<vec, 16x16xf32>
!quarter = !pto.tile_buf<vec, 8x8xf32>
!integers = !pto.tile_buf<vec, 8x8xi32>
!row = !pto.tile_buf<vec, 1x8xf32>
!w = !pto.partition_tensor_view<1x8xf32>

// Row 7 starts at byte 448, though the window has only 256 bytes.
// CHECK:      pto.texpands
// CHECK-NEXT: pto.set_flag[<PIPE_V>, <PIPE_MTE3>
// CHECK-NEXT: pto.wait_flag[<PIPE_V>, <PIPE_MTE3>
// CHECK-NEXT: pto.tstore
func.func @last_row(%tile: !t, %x: i32, %out: !w) {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %window = pto.subview %tile[%c0, %c0] sizes [8, 8] : !t -> !quarter
  %bits = pto.bitcast %window : !quarter -> !integers
  %last = pto.subview %tile[%c7, %c0] sizes [1, 8] : !t -> !row
  pto.texpands ins(%x : i32) outs(%bits : !integers)
  pto.tstore ins(%last : !row) outs(%out : !w)
  return
}
