// RUN: ptopy-opt %s --pto-arch=a5 -p pto-lower | filecheck %s

// Both cores open a before b, so those share flags. c comes last on one core and first on the other.
// CHECK-COUNT-4: flag_base = 0
// CHECK-COUNT-2: flag_base = 2
func.func private @cube_a() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  %slots = pto.import_reserved_buffer {name = "slots", peer_func = @vector_a} -> i32
  pto.aic_initialize_pipe {dir_mask = 1, slot_size = 1024, slot_num = 2} (c2v_consumer_buf = %slots : i32)
  return
}
func.func private @vector_a() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %slots = pto.reserve_buffer {name = "slots", size = 2048, location = <vec>, auto = true} -> i32
  pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024, slot_num = 2} (c2v_consumer_buf = %slots : i32)
  return
}
func.func private @cube_b() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  %slots = pto.import_reserved_buffer {name = "slots", peer_func = @vector_b} -> i32
  pto.aic_initialize_pipe {dir_mask = 1, slot_size = 1024, slot_num = 2} (c2v_consumer_buf = %slots : i32)
  return
}
func.func private @vector_b() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %slots = pto.reserve_buffer {name = "slots", size = 2048, location = <vec>, auto = true} -> i32
  pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024, slot_num = 2} (c2v_consumer_buf = %slots : i32)
  return
}
func.func private @cube_c() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  %slots = pto.import_reserved_buffer {name = "slots", peer_func = @vector_c} -> i32
  pto.aic_initialize_pipe {dir_mask = 1, slot_size = 1024, slot_num = 2} (c2v_consumer_buf = %slots : i32)
  return
}
func.func private @vector_c() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %slots = pto.reserve_buffer {name = "slots", size = 2048, location = <vec>, auto = true} -> i32
  pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024, slot_num = 2} (c2v_consumer_buf = %slots : i32)
  return
}
func.func @cube() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  call @cube_a() : () -> ()
  call @cube_b() : () -> ()
  call @cube_c() : () -> ()
  return
}
func.func @vector() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  call @vector_c() : () -> ()
  call @vector_a() : () -> ()
  call @vector_b() : () -> ()
  return
}
