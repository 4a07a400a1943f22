// RUN: not ptopy prove %s | filecheck %s

// @first cannot return before its entry is popped, and the Vector core first waits for the one that comes later.
// CHECK: hangs: cube waits for the last slots
// CHECK: between cores: refuted
!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!vec = !pto.tile_buf<vec, 8x16xf32>
func.func private @first(%g: !pto.ptr<f32>) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  %z = arith.constant 0 : i32
  %at = arith.constant 0 : i64
  %t = pto.alloc_tile addr = %at : !acc
  %a = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 1, local_slot_num = 1, flag_base = 0} (%g : !pto.ptr<f32>, %z : i32) -> !pto.pipe
  pto.tpush(%t, %a : !acc, !pto.pipe) {split = 1}
  return
}
func.func @cube(%g: !pto.ptr<f32>, %h: !pto.ptr<f32>) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  %z = arith.constant 4096 : i32
  %at = arith.constant 0 : i64
  %t = pto.alloc_tile addr = %at : !acc
  %b = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 1, local_slot_num = 1, flag_base = 2} (%h : !pto.ptr<f32>, %z : i32) -> !pto.pipe
  func.call @first(%g) : (!pto.ptr<f32>) -> ()
  pto.tpush(%t, %b : !acc, !pto.pipe) {split = 1}
  pto.barrier <PIPE_ALL>
  return
}
func.func @vector(%g: !pto.ptr<f32>, %h: !pto.ptr<f32>) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %y = arith.constant 0 : i32
  %z = arith.constant 4096 : i32
  %t = pto.declare_tile -> !vec
  %u = pto.declare_tile -> !vec
  %a = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 1, local_slot_num = 1, flag_base = 0} (%g : !pto.ptr<f32>, %y : i32) -> !pto.pipe
  %b = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 1, local_slot_num = 1, flag_base = 2} (%h : !pto.ptr<f32>, %z : i32) -> !pto.pipe
  pto.tpop(%t, %b : !vec, !pto.pipe) {split = 1}
  pto.tfree(%b : !pto.pipe) {split = 1}
  pto.tpop(%u, %a : !vec, !pto.pipe) {split = 1}
  pto.tfree(%a : !pto.pipe) {split = 1}
  pto.barrier <PIPE_ALL>
  return
}
