// RUN: ROUNDTRIP

// CHECK: %0 = pto.initialize_l2l_pipe{dir_mask = 3, slot_size = 1024, slot_num = 4, flag_base = 0, nosplit = false} (%arg0 : i32, %arg0 : i32) {__pto.frontend_id = 7 : i32} -> !pto.pipe
// CHECK-NEXT: %1 = pto.initialize_l2g2l_pipe{dir_mask = 2, slot_size = 1024, slot_num = 8} (%arg1 : !pto.tensor_view<16x16xf32>) -> !pto.pipe
// CHECK-NEXT: pto.tpop(%arg2, %0 : !pto.tile_buf<vec, 16x16xf32>, !pto.pipe) {split = 1} aiv_subblockid(%arg3)
// CHECK-NEXT: pto.tfree(%0 : !pto.pipe) {split = 1}
// CHECK-NEXT: %2 = pto.declare_global {__pto.globaltensor_strides = array<i64: 16, 1>} -> !pto.tensor_view<16x16xf32>
// CHECK-NEXT: pto.talloc(%2, %1 : !pto.tensor_view<16x16xf32>, !pto.pipe) {split = 0}
// CHECK-NEXT: pto.tpush(%2, %1 : !pto.tensor_view<16x16xf32>, !pto.pipe) {split = 0}
!vec = !pto.tile_buf<vec, 16x16xf32>
!slot = !pto.tensor_view<16x16xf32>
func.func @f(%slots: i32, %ring: !slot, %tile: !vec, %lane: i64) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %p = pto.initialize_l2l_pipe {dir_mask = 3, slot_size = 1024, slot_num = 4, nosplit = false, flag_base = 0} (%slots : i32, %slots : i32) {__pto.frontend_id = 7 : i32} -> !pto.pipe
  %q = pto.initialize_l2g2l_pipe {dir_mask = 2, slot_size = 1024, slot_num = 8} (%ring : !slot) -> !pto.pipe
  pto.tpop(%tile, %p : !vec, !pto.pipe) {split = 1} aiv_subblockid(%lane)
  pto.tfree(%p : !pto.pipe) {split = 1}
  %entry = pto.declare_global {__pto.globaltensor_strides = array<i64: 16, 1>} -> !slot
  pto.talloc(%entry, %q : !slot, !pto.pipe) {split = 0}
  pto.tpush(%entry, %q : !slot, !pto.pipe) {split = 0}
  return
}

// -----

// CHECK: pto.reserve_buffer{name = "placed", size = 512, location = <mat>, auto = false, base = 256} -> i32
// CHECK-NEXT: pto.reserve_buffer{name = "anywhere", size = 64, location = <vec>, auto = true} -> i32
// CHECK-NEXT: pto.import_reserved_buffer{name = "placed", peer_func = @f} -> i32
func.func @f() {
  %placed = pto.reserve_buffer {name = "placed", size = 512, location = <mat>, auto = false, base = 256} -> i32
  %b = pto.reserve_buffer {name = "anywhere", size = 64, location = #pto.address_space<vec>, auto = true} -> i32
  %c = pto.import_reserved_buffer {name = "placed", peer_func = @f} -> i32
  return
}
