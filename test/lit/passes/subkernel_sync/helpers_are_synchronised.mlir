// RUN: ptopy-opt %s -p pto-subkernel-sync | filecheck %s

!tile = !pto.tile_buf<vec, 8x8xf32>
!view = !pto.partition_tensor_view<8x8xf32>

// CHECK-NOT: @square
func.func private @square(%t: !tile) attributes {pto.ptodsl.subkernel_helper = "simd"} {
  pto.tmul ins(%t, %t : !tile, !tile) outs(%t : !tile)
  return
}

// CHECK:      pto.tload
// CHECK-NEXT: pto.set_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
// CHECK-NEXT: pto.wait_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
// CHECK-NEXT: pto.tmul
// CHECK-NEXT: pto.set_flag[<PIPE_V>, <PIPE_MTE3>, <EVENT_ID0>]
// CHECK-NEXT: pto.wait_flag[<PIPE_V>, <PIPE_MTE3>, <EVENT_ID0>]
// CHECK-NEXT: pto.tstore
// CHECK-NEXT: pto.barrier <PIPE_ALL>
func.func @kernel(%in: !view, %out: !view, %t: !tile) {
  pto.tload ins(%in : !view) outs(%t : !tile)
  func.call @square(%t) : (!tile) -> ()
  pto.tstore ins(%t : !tile) outs(%out : !view)
  return
}
// EXAMPLE: pto-subkernel-sync
