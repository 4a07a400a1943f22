// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s
// RUN: ptopy compile %s --enable-insert-sync --verify-sync -o %t.cpp

!t = !pto.tile_buf<vec, 16x16xf32>
!v = !pto.tensor_view<?x?x?xf32>
!w = !pto.partition_tensor_view<16x16xf32>

// The store covers planes 0 and 1, so only the load of planes 1 and 2 waits for it.
// CHECK: pto.tstore
// CHECK-NEXT: pto.set_flag[<PIPE_MTE3>, <PIPE_MTE2>, <EVENT_ID0>]
// CHECK-NEXT: pto.tload
// CHECK-NEXT: pto.wait_flag[<PIPE_MTE3>, <PIPE_MTE2>, <EVENT_ID0>]
// CHECK-NEXT: pto.tload
func.func @merged(%p: !pto.ptr<f32>, %x: !t, %y: !t, %z: !t) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %c128 = arith.constant 128 : index
  %all = pto.make_tensor_view %p, shape = [%c8, %c8, %c16], strides = [%c128, %c16, %c1] : !v
  %stored = pto.partition_view %all, offsets = [%c0, %c0, %c0], sizes = [%c2, %c8, %c16] : !v -> !w
  %apart = pto.partition_view %all, offsets = [%c2, %c0, %c0], sizes = [%c2, %c8, %c16] : !v -> !w
  %overlapping = pto.partition_view %all, offsets = [%c1, %c0, %c0], sizes = [%c2, %c8, %c16] : !v -> !w
  pto.tstore ins(%x : !t) outs(%stored : !w)
  pto.tload ins(%apart : !w) outs(%y : !t)
  pto.tload ins(%overlapping : !w) outs(%z : !t)
  return
}
