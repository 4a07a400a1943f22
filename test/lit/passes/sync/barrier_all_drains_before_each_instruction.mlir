// RUN: ptopy-opt %s -p pto-inject-barrier-all-sync | filecheck %s

!t = !pto.tile_buf<vec, 16x16xf32>
!w = !pto.partition_tensor_view<16x16xf32>

// CHECK: func.func @relay(
// CHECK-NEXT: pto.barrier <PIPE_ALL>
// CHECK-NEXT: pto.tload
// CHECK-NEXT: pto.barrier <PIPE_ALL>
// CHECK-NEXT: pto.tstore
// CHECK-NEXT: pto.barrier <PIPE_ALL> {pto.auto_sync_tail_barrier}
// CHECK-NEXT: return
func.func @relay(%in: !w, %out: !w, %x: !t) {
  pto.tload ins(%in : !w) outs(%x : !t)
  pto.tstore ins(%x : !t) outs(%out : !w)
  return
}
// EXAMPLE: pto-inject-barrier-all-sync
