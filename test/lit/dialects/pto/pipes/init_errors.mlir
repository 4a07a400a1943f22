// RUN: DIAGNOSTICS

func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  // expected-error @+1 {{expects 'dir_mask' to be 1 (C2V), 2 (V2C) or 3 (both), got 4}}
  pto.aic_initialize_pipe {dir_mask = 4, slot_size = 1024} (c2v_consumer_buf = %slots : i32)
  return
}

// -----

func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  // expected-error @+1 {{expects 'slot_size' to be greater than 0}}
  pto.aic_initialize_pipe {dir_mask = 1, slot_size = 0} (c2v_consumer_buf = %slots : i32)
  return
}

// -----

func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  // expected-error @+1 {{expects 'slot_num' to be greater than 0}}
  pto.aic_initialize_pipe {dir_mask = 1, slot_size = 64, slot_num = 0} (c2v_consumer_buf = %slots : i32)
  return
}

// -----

func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  // expected-error @+1 {{expects 'local_slot_num' to be at most slot_num, 8, got 9}}
  pto.aic_initialize_pipe {dir_mask = 1, slot_size = 64, local_slot_num = 9} (c2v_consumer_buf = %slots : i32)
  return
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    // expected-error @+1 {{takes 'local_slot_num' only on A2/A3}}
    pto.aic_initialize_pipe {dir_mask = 1, slot_size = 64, local_slot_num = 2} (c2v_consumer_buf = %slots : i32)
    return
  }
}

// -----

func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  // expected-error @+1 {{expects 'v2c_consumer_buf' for dir_mask = 3}}
  pto.aic_initialize_pipe {dir_mask = 3, slot_size = 64} (c2v_consumer_buf = %slots : i32)
  return
}

// -----

func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  // expected-error @+1 {{once each, got 'c2v_consumer_buf'}}
  pto.aic_initialize_pipe {dir_mask = 1, slot_size = 1024} (c2v_consumer_buf = %slots : i32, c2v_consumer_buf = %slots : i32)
  return
}

// -----

!slot = !pto.tensor_view<16x16xf32>
func.func @f(%ring: !slot) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  // expected-error @+1 {{'gm_slot_buffer' or 'gm_slot_tensor', not both}}
  pto.aic_initialize_pipe {dir_mask = 1, slot_size = 1024} (gm_slot_tensor = %ring : !slot, gm_slot_buffer = %ring : !slot)
  return
}

// -----

!slot = !pto.tensor_view<16x16xf32>
func.func @f(%slots: i32, %ring: !slot) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  // expected-error @+1 {{only on a one-way C2V FIFO}}
  pto.aic_initialize_pipe {dir_mask = 2, slot_size = 64} (gm_slot_tensor = %ring : !slot, v2c_consumer_buf = %slots : i32)
  return
}

// -----

// A kind on the module makes no guard, so both cores would open the Cube end.
module attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  func.func @f(%slots: i32) {
    // expected-error @+1 {{must be inside a cube kernel function or section}}
    pto.aic_initialize_pipe {dir_mask = 1, slot_size = 1024} (c2v_consumer_buf = %slots : i32)
    return
  }
}

// -----

func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  pto.aic_initialize_pipe {dir_mask = 1, slot_size = 1024} (c2v_consumer_buf = %slots : i32)
  // expected-error @+1 {{expects 'id' to be unique in the function, got 0 again}}
  pto.aic_initialize_pipe {dir_mask = 1, slot_size = 1024} (c2v_consumer_buf = %slots : i32)
  return
}

// -----

func.func @f(%slots: i32) {
  pto.section.cube { pto.aic_initialize_pipe {dir_mask = 1, slot_size = 1024} (c2v_consumer_buf = %slots : i32) }
  // expected-error @+1 {{cannot mix with 'pto.aic_initialize_pipe'}}
  pto.section.vector { pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024} (c2v_consumer_buf = %slots : i32) }
  return
}

// -----

func.func @f(%slots: i32) {
  // expected-error @+1 {{expects one consumer buffer for each direction of dir_mask = 3, got 1}}
  %p = pto.initialize_l2l_pipe {dir_mask = 3, slot_size = 1024, slot_num = 8} (%slots : i32) -> !pto.pipe
  return
}

// -----

func.func @f(%slots: i32) {
  // expected-error @+1 {{to fit within 16 hardware flag ids}}
  %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8, flag_base = 15} (%slots : i32) -> !pto.pipe
  return
}

// -----

func.func @f(%local: !pto.ptr<f32, ub>) {
  // expected-error @+1 {{expects gm_addr to be a pointer, view or memref in GM}}
  %p = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 64, slot_num = 8} (%local : !pto.ptr<f32, ub>) -> !pto.pipe
  return
}
