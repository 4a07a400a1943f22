// RUN: DIAGNOSTICS -t cpp

func.func @id() {
  // expected-error @below {{expects event_id from 0 to 15 on A2/A3, got 16}}
  pto.set_intra_block <PIPE_FIX>, 16
  return
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @dynamic_id() {
    %id = arith.constant 32 : index
    // expected-error @below {{expects event_id from 0 to 31 on A5, got 32}}
    pto.wait_intra_block <PIPE_V>, %id
    return
  }
}

// -----

func.func @mode() {
  // expected-error @below {{expects ffts_mode to be 0, 1 or 2, got 4}}
  pto.sync.set <PIPE_FIX>, 0 {ffts_mode = 4 : i32}
  return
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @pipe() {
    // expected-error @below {{on A5, got PIPE_M}}
    pto.sync.set <PIPE_M>, 0
    return
  }
}

// -----

func.func @no_ffts() {
  // expected-error @below {{needs a pto.set_ffts in its function on A2/A3}}
  pto.sync.wait <PIPE_V>, 0
  return
}

// -----

func.func @soft() {
  // expected-error @below {{expects a gm_workspace in soft mode}}
  pto.syncall() mode = <soft>, core_type = <mix>
  return
}

// -----

func.func @workspace(%w: !pto.partition_tensor_view<8xi32>) {
  // expected-error @below {{hold at least 16 i32, got 8}}
  pto.syncall(%w : !pto.partition_tensor_view<8xi32>) mode = <soft>, core_type = <mix>
  return
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @lock_id() {
    // expected-error @below {{expects buf_id from 0 to 31, got 32}}
    pto.get_buf[<TVEC>, 32]
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @lock_pipe() {
    // expected-error @below {{expects one pipe, got PIPE_ALL}}
    pto.rls_buf "PIPE_ALL", 0
    return
  }
}

// -----

func.func @cache(%p: !pto.ptr<i32, ub>) {
  // expected-error @below {{expects addr to be in gm, got vec}}
  pto.cmo.cacheinvalid %p single_cache_line : !pto.ptr<i32, ub>
  return
}
