// RUN: ptopy-opt %s -p pto-lowering-sync-to-pipe | filecheck %s
// RUN: ptopy-opt %s --mlir-print-op-generic | ptopy-opt | filecheck %s --check-prefix=KEPT

func.func @events(%ready: i1) {
  // KEPT: pto.record_event[#pto.pipe_event_type<TLOAD>, #pto.sync_op_type<TMOV_M2L>, <EVENT_ID3>]
  // CHECK: pto.set_flag[<PIPE_MTE2>, <PIPE_MTE1>, <EVENT_ID3>]
  pto.record_event[#pto.pipe_event_type<TLOAD>, #pto.sync_op_type<TMOV_M2L>, #pto.event<EVENT_ID3>]
  scf.if %ready {
    // CHECK: pto.wait_flag[<PIPE_M>, <PIPE_FIX>, <EVENT_ID0>]
    pto.wait_event[<TMATMUL>, <TSTORE_ACC>, <EVENT_ID0>]
  }
  // KEPT: pto.barrier_sync[<TSTORE_VEC>]
  // CHECK: pto.barrier <PIPE_MTE3>
  pto.barrier_sync [<TSTORE_VEC>]
  return
}
// EXAMPLE: pto-lowering-sync-to-pipe
