// RUN: DIAGNOSTICS -p pto-lower-frontend-pipe-ops

func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  // expected-error @+1 {{requires 'gm_slot_buffer' on A2/A3}}
  pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024} (c2v_consumer_buf = %slots : i32)
  return
}

// -----

func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  // expected-error @+1 {{to run before it on every path}}
  pto.tfree_from_aic {split = 0}
  pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024} (c2v_consumer_buf = %slots : i32)
  return
}

// -----

func.func @f(%slots: i32, %go: i1) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  scf.if %go { pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024} (c2v_consumer_buf = %slots : i32) }
  // expected-error @+1 {{to run before it on every path}}
  pto.tfree_from_aic {split = 0}
  return
}

// -----

func.func @f(%slots: i32, %go: i1) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  cf.cond_br %go, ^open, ^use
  ^open:
  pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024} (c2v_consumer_buf = %slots : i32)
  cf.br ^use
  ^use:
  // expected-error @+1 {{to run before it on every path}}
  pto.tfree_from_aic {split = 0}
  return
}
