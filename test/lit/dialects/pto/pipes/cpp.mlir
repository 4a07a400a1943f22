// RUN: ptopy-opt %s --split-input-file -t cpp | filecheck %s

// A direct FIFO with no split serves the first Vector core alone.
// CHECK-LABEL: void direct(
// CHECK:      if (get_subblockid() == 0) {
// CHECK-NEXT:   [[PIPE:TPipe<2, Direction::DIR_C2V, 1024, 8, 2, true>]] p(nullptr, slots, 0);
// CHECK-NEXT:   TPOP<[[PIPE]], VecF32_16x16, TileSplitAxis::TILE_NO_SPLIT>(p, tile);
// CHECK-NEXT:   TFREE<[[PIPE]], TileSplitAxis::TILE_NO_SPLIT>(p);
!vec = !pto.tile_buf<vec, 16x16xf32>
module attributes {pto.target_arch = "a5"} {
  func.func @direct(%slots: i32, %tile: !vec) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8, flag_base = 2, nosplit = true} (%slots : i32) -> !pto.pipe
    pto.tpop(%tile, %p : !vec, !pto.pipe) {split = 0}
    pto.tfree(%p : !pto.pipe) {split = 0}
    return
  }
}

// -----

// The one buffer of a V2C FIFO is the constructor's third argument.
// CHECK-LABEL: void staged(
// CHECK-NOT:  get_subblockid
// CHECK:      [[PIPE:TPipe<0, Direction::DIR_V2C, 2048, 8, 4, false>]] p(gm, 0, slots);
// CHECK-NEXT: TPUSH<[[PIPE]], VecF32_16x16, TileSplitAxis::TILE_LEFT_RIGHT>(p, tile, (int32_t)lane);
!vec = !pto.tile_buf<vec, 16x16xf32>
func.func @staged(%gm: !pto.ptr<f32>, %slots: i32, %tile: !vec, %lane: i64) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %p = pto.initialize_l2g2l_pipe {dir_mask = 2, slot_size = 2048, slot_num = 8, local_slot_num = 4, flag_base = 0} (%gm : !pto.ptr<f32>, %slots : i32) -> !pto.pipe
  pto.tpush(%tile, %p : !vec, !pto.pipe) {split = 2} aiv_subblockid(%lane)
  return
}

// -----

// A window on a slot starts at the slot's address and has the ring's strides, known or not.
// CHECK-LABEL: void views(
// CHECK:      [[PIPE:TPipe<0, Direction::DIR_C2V_GM, 1024, 8, 8, false>]] p(gm, 0, 0);
// CHECK-NEXT: GlobalTensor<{{.*}}> entry(nullptr);
// CHECK-NEXT: TPOP<[[PIPE]], GlobalTensor<{{.*}}>, TileSplitAxis::TILE_UP_DOWN>(p, entry);
// CHECK-NEXT: window(entry.data(), {}, {{.*}}, pitch, 1});
// CHECK-NEXT: TLOAD(tile, window);
// CHECK-NEXT: TFREE<[[PIPE]], GlobalTensor<{{.*}}>, TileSplitAxis::TILE_UP_DOWN>(p, entry);
!vec = !pto.tile_buf<vec, 16x16xf32>
!slot = !pto.tensor_view<16x16xf32>
module attributes {pto.target_arch = "a5"} {
  func.func @views(%gm: !pto.ptr<f32>, %pitch: index, %tile: !vec) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c16 = arith.constant 16 : index
    %ring = pto.make_tensor_view %gm, shape = [%c16, %c16], strides = [%pitch, %c1] : !slot
    %p = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8, flag_base = 0} (%ring : !slot) -> !pto.pipe
    %entry = pto.declare_global -> !slot
    pto.tpop(%entry, %p : !slot, !pto.pipe) {split = 1}
    %window = pto.partition_view %entry, offsets = [%c0, %c0], sizes = [%c16, %c16] : !slot
    pto.tload ins(%window : !pto.partition_tensor_view<16x16xf32>) outs(%tile : !vec)
    pto.tfree(%entry, %p : !slot, !pto.pipe) {split = 1}
    return
  }
}
