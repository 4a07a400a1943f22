// RUN: ROUNDTRIP

// CHECK-LABEL: @cube
// CHECK-NEXT: pto.aic_initialize_pipe {id = 0, dir_mask = 3, slot_size = 1024, slot_num = 4, local_slot_num = 2, nosplit = false}(gm_slot_buffer = %arg0 : !pto.ptr<f32, gm>, c2v_consumer_buf = %arg1 : i32, v2c_consumer_buf = %arg1 : i32)
// CHECK-NEXT: pto.aic_initialize_pipe {id = 1, dir_mask = 1, slot_size = 1024}(gm_slot_tensor = %arg2 : !pto.tensor_view<16x16xf32>)
// CHECK-NEXT: pto.tpush_to_aiv(%arg3 : !pto.tile_buf<acc, {{.*}}>) {id = 0, split = 1}
// CHECK-NEXT: pto.tpop_from_aiv {id = 0, split = 1} -> !pto.tile_buf<mat,
// CHECK-NEXT: pto.tfree_from_aiv {id = 0, split = 1}
// CHECK-NEXT: pto.talloc_to_aiv{id = 1, split = 0} -> !pto.tensor_view<16x16xf32>
!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!mat = !pto.tile_buf<mat, 16x16xf32, blayout=col_major, slayout=row_major>
!slot = !pto.tensor_view<16x16xf32>
func.func @cube(%gm: !pto.ptr<f32>, %slots: i32, %ring: !slot, %product: !acc) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  pto.aic_initialize_pipe {nosplit = false, slot_size = 1024, dir_mask = 3, slot_num = 4, local_slot_num = 2} (v2c_consumer_buf = %slots : i32, c2v_consumer_buf = %slots : i32, gm_slot_buffer = %gm : !pto.ptr<f32>)
  pto.aic_initialize_pipe {id = 1, dir_mask = 1, slot_size = 1024} (gm_slot_tensor = %ring : !slot)
  pto.tpush_to_aiv(%product : !acc) {split = 1}
  %tile = pto.tpop_from_aiv {id = 0, split = 1} -> !mat
  pto.tfree_from_aiv {id = 0, split = 1}
  %entry = pto.talloc_to_aiv {id = 1, split = 0} -> !slot
  return
}

// -----

// CHECK-LABEL: @vector
// CHECK: %[[T:.*]] = pto.tpop_from_aic(%arg1, %arg1) {id = 0, split = 2} aiv_subblockid(%arg2) -> !pto.tile_buf<vec, 8x16xf32, valid=?x?>
// CHECK-NEXT: pto.tpush_to_aic(%[[T]] : {{.*}}) {id = 0, split = 2} aiv_subblockid(%arg2)
// CHECK-NEXT: pto.tfree_from_aic(%[[T]] : {{.*}}) {id = 0, split = 2}
!dyn = !pto.tile_buf<vec, 8x16xf32, valid=?x?>
func.func @vector(%slots: i32, %n: index, %lane: i64) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  pto.aiv_initialize_pipe {dir_mask = 3, slot_size = 1024} (c2v_consumer_buf = %slots : i32, v2c_consumer_buf = %slots : i32)
  %tile = pto.tpop_from_aic(%n, %n) {id = 0, split = 2} aiv_subblockid(%lane) -> !dyn
  pto.tpush_to_aic(%tile : !dyn) {id = 0, split = 2} aiv_subblockid(%lane)
  pto.tfree_from_aic(%tile : !dyn) {id = 0, split = 2}
  return
}
