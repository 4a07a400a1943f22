// RUN: ptopy compile %s --enable-insert-sync | filecheck %s

// A direct FIFO waits and frees on the Vector pipe, so a store of the borrowed tile is ordered against both.
// CHECK:      TPOP<
// CHECK:      wait_flag(PIPE_V, PIPE_MTE3,
// CHECK-NEXT: TSTORE(out, tile);
// CHECK:      wait_flag(PIPE_MTE3, PIPE_V,
// CHECK-NEXT: TFREE<
!vec = !pto.tile_buf<vec, 16x16xf32>
module attributes {pto.target_arch = "a5"} {
  func.func @f(%slots: i32, %out: !pto.partition_tensor_view<16x16xf32>) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8, flag_base = 0} (%slots : i32) -> !pto.pipe
    %tile = pto.declare_tile -> !vec
    pto.tpop(%tile, %p : !vec, !pto.pipe) {split = 1}
    pto.tstore ins(%tile : !vec) outs(%out : !pto.partition_tensor_view<16x16xf32>)
    pto.tfree(%p : !pto.pipe) {split = 1}
    return
  }
}
