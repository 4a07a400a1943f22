// RUN: DIAGNOSTICS -p pto-resolve-reserved-buffers

func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  // expected-error @+1 {{requires local_addr to come from pto.reserve_buffer}}
  %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%slots : i32) -> !pto.pipe
  return
}

// -----

func.func @f() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
  // expected-error @+1 {{requires a complete compatible peer init pair, one end on each core, but found 1}}
  %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%slots : i32) -> !pto.pipe
  return
}

// -----

func.func @other() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
  // expected-error @+1 {{one end on each core}}
  %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%slots : i32) -> !pto.pipe
  return
}
func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
  %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%slots : i32) -> !pto.pipe
  return
}

// -----

func.func @producer() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
  %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%slots : i32) -> !pto.pipe
  return
}
func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
  // expected-error @+1 {{must agree on direction and pipe shape with its peer, but is C2V direct, 8 slots of 512 bytes}}
  %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 512, slot_num = 8} (%slots : i32) -> !pto.pipe
  return
}

// -----

func.func @producer() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
  %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8, flag_base = 0} (%slots : i32) -> !pto.pipe
  return
}
func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
  // expected-error @+1 {{has a conflicting flag_base, 2}}
  %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8, flag_base = 2} (%slots : i32) -> !pto.pipe
  return
}

// -----

func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8, flag_base = 0} (%slots : i32) -> !pto.pipe
  // expected-error @+1 {{has a conflicting flag_base: it needs flags 1 to 2}}
  %q = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8, flag_base = 1} (%slots : i32) -> !pto.pipe
  return
}

// -----

!slot = !pto.tensor_view<16x16xf32>
func.func @f(%ring: !slot) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  %p0 = pto.initialize_l2g2l_pipe {dir_mask = 3, slot_size = 1024, slot_num = 8} (%ring : !slot) {__pto.frontend_id = 0 : i32} -> !pto.pipe
  %p1 = pto.initialize_l2g2l_pipe {dir_mask = 3, slot_size = 1024, slot_num = 8} (%ring : !slot) {__pto.frontend_id = 1 : i32} -> !pto.pipe
  %p2 = pto.initialize_l2g2l_pipe {dir_mask = 3, slot_size = 1024, slot_num = 8} (%ring : !slot) {__pto.frontend_id = 2 : i32} -> !pto.pipe
  %p3 = pto.initialize_l2g2l_pipe {dir_mask = 3, slot_size = 1024, slot_num = 8} (%ring : !slot) {__pto.frontend_id = 3 : i32} -> !pto.pipe
  // expected-error @+1 {{must fit within 16 hardware flag ids}}
  %p4 = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%ring : !slot) {__pto.frontend_id = 4 : i32} -> !pto.pipe
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{has no 'base' yet}}
  %a = pto.reserve_buffer {name = "slots", size = 64, location = <vec>, auto = true} -> i32
  return
}
