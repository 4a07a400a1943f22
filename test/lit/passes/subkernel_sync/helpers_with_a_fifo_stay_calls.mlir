// RUN: ptopy-opt %s -p pto-inline-backend-helpers | filecheck %s

// In one function the two ends would clash, and the import would name a copy that never runs.
// CHECK-LABEL: @kernel
// CHECK-NEXT: call @producer
// CHECK-NEXT: call @consumer
module attributes {pto.target_arch = "a5"} {
  func.func private @producer() attributes {pto.kernel_kind = #pto.kernel_kind<cube>, pto.ptodsl.subkernel_helper = "cube"} {
    %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
    pto.aic_initialize_pipe {dir_mask = 1, slot_size = 1024} (c2v_consumer_buf = %slots : i32)
    return
  }
  func.func private @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>, pto.ptodsl.subkernel_helper = "simd"} {
    %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = true} -> i32
    pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024} (c2v_consumer_buf = %slots : i32)
    return
  }
  func.func @kernel() attributes {pto.entry} {
    call @producer() : () -> ()
    call @consumer() : () -> ()
    return
  }
}
