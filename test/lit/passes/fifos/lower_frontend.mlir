// RUN: ptopy-opt %s --split-input-file -p pto-lower-frontend-pipe-ops | filecheck %s

// On A2/A3 tiles pass through GM. The valid shape is set before the pop, which loads only that part.
// CHECK-LABEL: @staged
// CHECK-NEXT: %0 = pto.initialize_l2g2l_pipe{dir_mask = 1, slot_size = 1024, slot_num = 8, local_slot_num = 8} (%arg0 : !pto.ptr<f32, gm>, %arg1 : i32) {__pto.frontend_id = 0 : i32}
// CHECK-NEXT: %1 = pto.declare_tile
// CHECK-NEXT: pto.set_validshape %1, %arg2, %arg2
// CHECK-NEXT: pto.tpop(%1, %0 : {{.*}}) {split = 1}
// CHECK-NEXT: pto.tfree(%0 : !pto.pipe) {split = 1}
!dyn = !pto.tile_buf<vec, 8x16xf32, valid=?x?>
func.func @staged(%gm: !pto.ptr<f32>, %slots: i32, %n: index) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024} (gm_slot_buffer = %gm : !pto.ptr<f32>, c2v_consumer_buf = %slots : i32)
  %t = pto.tpop_from_aic(%n, %n) {split = 1} -> !dyn
  pto.tfree_from_aic {split = 1}
  return
}

// -----

// A child inherits A5 from its container. Each op finds the handle of its own id.
// CHECK-LABEL: @direct
// CHECK-NEXT: %0 = pto.initialize_l2l_pipe{dir_mask = 2, slot_size = 1024, slot_num = 8} (%arg1 : i32) {__pto.frontend_id = 5 : i32}
// CHECK-NEXT: %1 = pto.initialize_l2l_pipe{dir_mask = 3, slot_size = 1024, slot_num = 4} (%arg0 : i32, %arg1 : i32)
// CHECK-NEXT: pto.tpush(%arg2, %1 :
// CHECK-NEXT: pto.tfree(%0 :
!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
module attributes {pto.target_arch = "a5"} {
  module {
    func.func @direct(%up: i32, %down: i32, %tile: !acc) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
      pto.aic_initialize_pipe {id = 5, dir_mask = 2, slot_size = 1024} (c2v_consumer_buf = %up : i32, v2c_consumer_buf = %down : i32)
      pto.aic_initialize_pipe {dir_mask = 3, slot_size = 1024} (c2v_consumer_buf = %up : i32, v2c_consumer_buf = %down : i32)
      pto.tpush_to_aiv(%tile : !acc) {split = 0}
      pto.tfree_from_aiv {id = 5, split = 0}
      return
    }
  }
}

// -----

// CHECK-LABEL: @views
// CHECK: %1 = pto.initialize_l2g2l_pipe{dir_mask = 1, slot_size = 2048, slot_num = 8} (%0 : !pto.tensor_view<16x16xf32>)
// CHECK-NEXT: %2 = pto.declare_global {__pto.globaltensor_strides = array<i64: 32, 1>}
// CHECK-NEXT: pto.talloc(%2, %1 :
// CHECK-NEXT: pto.tpush(%2, %1 :
!slot = !pto.tensor_view<16x16xf32>
module attributes {pto.target_arch = "a5"} {
  func.func @views(%gm: !pto.ptr<f32>) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %c1 = arith.constant 1 : index
    %c16 = arith.constant 16 : index
    %c32 = arith.constant 32 : index
    %ring = pto.make_tensor_view %gm, shape = [%c16, %c16], strides = [%c32, %c1] : !slot
    pto.aic_initialize_pipe {dir_mask = 1, slot_size = 2048} (gm_slot_tensor = %ring : !slot)
    %e = pto.talloc_to_aiv {split = 0} -> !slot
    pto.tpush_to_aiv(%e : !slot) {split = 0}
    return
  }
}
// EXAMPLE: pto-lower-frontend-pipe-ops
