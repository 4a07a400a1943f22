// RUN: ptopy compile %s | filecheck %s

// A window belongs to the slot that the entry had when the window was made.
// CHECK:      TPOP<
// CHECK-NEXT: auto base = entry.data();
// CHECK-NEXT: first(base,
// CHECK-NEXT: TLOAD(tile, first);
// CHECK-NEXT: TPOP<
// CHECK-NEXT: second(entry.data(),
// CHECK-NEXT: TLOAD(tile, second);
// CHECK-NEXT: of_first(base,
!vec = !pto.tile_buf<vec, 16x16xf32>
!slot = !pto.tensor_view<16x16xf32>
func.func @f(%ring: !slot, %tile: !vec) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %p = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%ring : !slot) {__pto.frontend_id = 0 : i32} -> !pto.pipe
  %entry = pto.declare_global -> !slot
  pto.tpop(%entry, %p : !slot, !pto.pipe) {split = 1}
  %first = pto.partition_view %entry, offsets = [%c0, %c0], sizes = [%c16, %c16] : !slot
  pto.tload ins(%first : !pto.partition_tensor_view<16x16xf32>) outs(%tile : !vec)
  pto.tpop(%entry, %p : !slot, !pto.pipe) {split = 1}
  %second = pto.partition_view %entry, offsets = [%c0, %c0], sizes = [%c16, %c16] : !slot
  pto.tload ins(%second : !pto.partition_tensor_view<16x16xf32>) outs(%tile : !vec)
  %of_first = pto.partition_view %first, offsets = [%c0, %c0], sizes = [%c16, %c16] : !pto.partition_tensor_view<16x16xf32>
  pto.tload ins(%of_first : !pto.partition_tensor_view<16x16xf32>) outs(%tile : !vec)
  return
}
