// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s

!t = !pto.tile_buf<vec, 16x16xf32>
!w = !pto.partition_tensor_view<16x16xf32>
!p = !pto.ptr<f32>

// On A2/A3 only a flag keeps a pop from loading over the slot of the pop two before it.
// CHECK-LABEL: func.func @consumer(
// CHECK-COUNT-2: pto.set_flag[<PIPE_MTE3>, <PIPE_MTE2>
// CHECK-NEXT: scf.for
// CHECK: pto.wait_flag_dyn[<PIPE_MTE3>, <PIPE_MTE2>,
// CHECK-NEXT: pto.tpop
// CHECK: pto.wait_flag[<PIPE_MTE2>, <PIPE_MTE3>, <EVENT_ID0>]
// CHECK: pto.tstore
// CHECK: pto.set_flag_dyn[<PIPE_MTE3>, <PIPE_MTE2>,
func.func @consumer(%ring: !p, %out: !w, %n: index) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %slots = arith.constant 0 : i32
  %fifo = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8, local_slot_num = 2, flag_base = 0}
    (%ring : !p, %slots : i32) -> !pto.pipe
  scf.for %i = %c0 to %n step %c1 {
    %x = pto.declare_tile -> !t
    pto.tpop(%x, %fifo : !t, !pto.pipe) {split = 0}
    pto.tstore ins(%x : !t) outs(%out : !w)
    pto.tfree(%fifo : !pto.pipe) {split = 0}
  }
  return
}

// Slots that are too many to list still order a pop after the use of the one before.
// CHECK-LABEL: func.func @deep(
// CHECK: scf.for
// CHECK: pto.wait_flag[<PIPE_MTE3>, <PIPE_MTE2>,
// CHECK-NEXT: pto.tpop
func.func @deep(%ring: !p, %slots: i32, %out: !w, %n: index) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %fifo = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 1000000, flag_base = 0}
    (%ring : !p, %slots : i32) -> !pto.pipe
  scf.for %i = %c0 to %n step %c1 {
    %x = pto.declare_tile -> !t
    pto.tpop(%x, %fifo : !t, !pto.pipe) {split = 0}
    pto.tstore ins(%x : !t) outs(%out : !w)
    pto.tfree(%fifo : !pto.pipe) {split = 0}
  }
  return
}
