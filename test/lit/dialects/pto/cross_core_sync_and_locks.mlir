// RUN: ROUNDTRIP
// RUN: ptopy-opt %s --split-input-file -t cpp | filecheck %s --check-prefix=CPP

func.func @counters_on_a3(%ffts: !pto.ptr<i64>, %id: index, %work: !pto.ptr<i32>, %cores: i32) {
  // CHECK: pto.set_ffts %arg0 : <i64, gm>
  // CPP: set_ffts_base_addr((uint64_t)ffts);
  pto.set_ffts %ffts : !pto.ptr<i64>
  // CHECK: pto.sync.set <PIPE_FIX>, 3{{$}}
  // CPP: __builtin_cce_ffts_cross_core_sync(PIPE_FIX, getFFTSMsg(2, 3));
  pto.sync.set #pto.pipe<PIPE_FIX>, 3
  // CHECK: pto.sync.set <PIPE_MTE3>, %arg1 {ffts_mode = 1 : i32}
  // CPP: __builtin_cce_ffts_cross_core_sync(PIPE_MTE3, getFFTSMsg(1, id));
  pto.sync.set <PIPE_MTE3>, %id {ffts_mode = 1 : i32}
  // CPP: __builtin_cce_wait_flag_dev(id);
  pto.sync.wait <PIPE_V>, %id
  // CHECK: pto.set_cross_block <PIPE_MTE3>, 4 {ffts_mode = 0 : i32}
  // CPP: getFFTSMsg(0, 4)
  pto.set_cross_block <PIPE_MTE3>, 4
  // CPP: __builtin_cce_wait_flag_dev(4);
  pto.wait_cross_block <PIPE_MTE2>, 4
  // CPP: getFFTSMsg(2, 15)
  pto.set_intra_block <PIPE_MTE3>, 15
  // CHECK: pto.syncall() mode = #pto.sync_all_mode<hard>, core_type = #pto.sync_core_type<mix>
  // CPP: SYNCALL<SyncCoreType::Mix>();
  pto.syncall() mode = <hard>, core_type = <mix>
  // CHECK: pto.syncall(%arg2, %arg3 : !pto.ptr<i32, gm>, i32) mode = #pto.sync_all_mode<soft>
  // CPP: GlobalTensor<int32_t, pto::Shape<1, 1, 1, 1, 16>, {{.*}}> workspace(work);
  // CPP-NEXT: SYNCALL<SyncAllMode::Soft, SyncCoreType::AIVOnly>(workspace, cores);
  pto.syncall(%work, %cores : !pto.ptr<i32>, i32) mode = <soft>, core_type = <aiv_only>
  return
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @signals_and_locks_on_a5(%id: index) {
    // CPP: __builtin_cce_set_intra_block(PIPE_FIX, 17);
    pto.set_intra_block <PIPE_FIX>, 17
    // CHECK: pto.wait_intra_block <PIPE_V>, %arg0
    // CPP: __builtin_cce_wait_intra_block(PIPE_V, id);
    pto.wait_intra_block <PIPE_V>, %id
    // CHECK: pto.get_buf[#pto.pipe_event_type<TLOAD>, 31, 0]
    // CPP: get_buf(PIPE_MTE2, 31, 0);
    pto.get_buf[#pto.pipe_event_type<TLOAD>, 31]
    // CHECK: pto.rls_buf[#pto.pipe<PIPE_MTE2>, 31, 1]
    // CPP: rls_buf(PIPE_MTE2, 31, 1);
    pto.rls_buf "PIPE_MTE2", 31, 1
    // CHECK: pto.get_buf_dyn[#pto.sync_op_type<TVEC>, %arg0, 0]
    // CPP: get_buf(PIPE_V, id, 0);
    pto.get_buf_dyn[#pto.sync_op_type<TVEC>, %id]
    // CPP: rls_buf(PIPE_V, id, 0);
    pto.rls_buf_dyn[#pto.sync_op_type<TVEC>, %id, 0]
    return
  }
}
