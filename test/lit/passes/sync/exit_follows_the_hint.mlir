// RUN: ptopy-opt %s -p pto-insert-sync --verify-diagnostics | filecheck %s

!t = !pto.tile_buf<vec, 16x16xf32>
!w = !pto.partition_tensor_view<16x16xf32>
!sum = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>

// CHECK-LABEL: func.func @stores_on_mte3(
// CHECK: pto.set_flag[<PIPE_MTE3>, <PIPE_S>, <EVENT_ID0>]
// CHECK-NEXT: pto.wait_flag[<PIPE_MTE3>, <PIPE_S>, <EVENT_ID0>]
// CHECK-NEXT: return
func.func @stores_on_mte3(%x: !t, %out: !w) attributes {pto.auto_sync_tail_hint = "mte3-to-s-event0"} {
  pto.tstore ins(%x : !t) outs(%out : !w)
  return
}

// CHECK-LABEL: func.func @stores_on_fix(
// CHECK: pto.barrier <PIPE_ALL>
// expected-remark @+1 {{stores on another pipe than PIPE_MTE3, so it ends in a full barrier}}
func.func @stores_on_fix(%c: !sum, %out: !w) attributes {pto.auto_sync_tail_hint = "mte3-to-s-event0"} {
  pto.tstore ins(%c : !sum) outs(%out : !w)
  return
}

// CHECK-LABEL: func.func @unknown_hint(
// CHECK: pto.barrier <PIPE_ALL>
// expected-warning @+1 {{has the unknown pto.auto_sync_tail_hint "none"}}
func.func @unknown_hint(%x: !t, %out: !w) attributes {pto.auto_sync_tail_hint = "none"} {
  pto.tstore ins(%x : !t) outs(%out : !w)
  return
}

// CHECK-LABEL: func.func @pushes_on_fix(
// CHECK: pto.barrier <PIPE_ALL>
// expected-remark @+1 {{stores on another pipe than PIPE_MTE3, so it ends in a full barrier}}
func.func @pushes_on_fix(%c: !sum, %ring: !pto.ptr<f32>, %slots: i32) attributes {
    pto.auto_sync_tail_hint = "mte3-to-s-event0", pto.kernel_kind = #pto.kernel_kind<cube>} {
  %fifo = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8, flag_base = 0}
      (%ring : !pto.ptr<f32>, %slots : i32) -> !pto.pipe
  pto.tpush(%c, %fifo : !sum, !pto.pipe) {split = 0}
  return
}
