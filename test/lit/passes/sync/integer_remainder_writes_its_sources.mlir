// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s

!tile = !pto.tile_buf<vec, 8x16xi32>
!out = !pto.partition_tensor_view<8x16xi32>

// A2/A3 converts the dividend in its own bytes, so the store must have read it first.
func.func @f(%a: !tile, %tmp: !tile, %d: !tile, %x: i32, %out: !out) {
  // CHECK:      pto.tstore
  // CHECK-NEXT: pto.set_flag[<PIPE_MTE3>, <PIPE_V>
  // CHECK-NEXT: pto.wait_flag[<PIPE_MTE3>, <PIPE_V>
  // CHECK-NEXT: pto.trems
  pto.tstore ins(%a : !tile) outs(%out : !out)
  pto.trems ins(%a, %x, %tmp : !tile, i32, !tile) outs(%d : !tile)
  return
}
// EXAMPLE: pto-lower
