// RUN: ptopy compile %s --optimize --emit-pto-ir 2>/dev/null | filecheck %s

// The planner's mark is for the optimiser alone. In printed IR, which may be edited, it would be a false promise.
// CHECK: pto.alloc_tile
// CHECK-NOT: pto.planned
!t = !pto.tile_buf<vec, 16x64xf32>
!w = !pto.partition_tensor_view<16x64xf32>
func.func @copy(%from: !w, %to: !w) {
  %x = pto.alloc_tile : !t
  pto.tload ins(%from : !w) outs(%x : !t)
  pto.tstore ins(%x : !t) outs(%to : !w)
  return
}
