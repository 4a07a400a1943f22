// RUN: ptopy-opt %s --split-input-file -p pto-resolve-reserved-buffers | filecheck %s

// Stated bases are set aside first, paired or not.
// CHECK: slot_size = 64, slot_num = 8, flag_base = 4}
// CHECK: slot_size = 128, slot_num = 8, flag_base = 0}
// CHECK: slot_size = 256, slot_num = 8, flag_base = 2}
// CHECK: slot_size = 64, slot_num = 8, flag_base = 4}
// CHECK: slot_size = 128, slot_num = 8, flag_base = 0}
module attributes {pto.target_arch = "a5"} {
  func.func @producer(%given: i32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %a = pto.import_reserved_buffer {name = "a", peer_func = @consumer} -> i32
    %b = pto.import_reserved_buffer {name = "b", peer_func = @consumer} -> i32
    %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 64, slot_num = 8} (%a : i32) -> !pto.pipe
    %q = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 128, slot_num = 8} (%b : i32) -> !pto.pipe
    %r = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 256, slot_num = 8, flag_base = 2} (%given : i32) -> !pto.pipe
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %a = pto.reserve_buffer {name = "a", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    %b = pto.reserve_buffer {name = "b", size = 8192, location = <vec>, auto = false, base = 8192} -> i32
    %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 64, slot_num = 8} (%a : i32) -> !pto.pipe
    %q = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 128, slot_num = 8, flag_base = 0} (%b : i32) -> !pto.pipe
    return
  }
}

// -----

// FIFOs go in the order of their ids, and a two-way one takes four flags.
// CHECK: slot_size = 64, slot_num = 8, flag_base = 4}
// CHECK: slot_size = 128, slot_num = 4, flag_base = 0}
// CHECK: slot_size = 64, slot_num = 8, flag_base = 4}
// CHECK: slot_size = 128, slot_num = 4, flag_base = 0}
module attributes {pto.target_arch = "a5"} {
  func.func @producer() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %a = pto.import_reserved_buffer {name = "a", peer_func = @consumer} -> i32
    %up = pto.import_reserved_buffer {name = "up", peer_func = @consumer} -> i32
    %down = pto.reserve_buffer {name = "down", size = 8192, location = <mat>, auto = false, base = 0} -> i32
    %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 64, slot_num = 8} (%a : i32) {__pto.frontend_id = 9 : i32} -> !pto.pipe
    %q = pto.initialize_l2l_pipe {dir_mask = 3, slot_size = 128, slot_num = 4} (%up : i32, %down : i32) {__pto.frontend_id = 1 : i32} -> !pto.pipe
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %a = pto.reserve_buffer {name = "a", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    %up = pto.reserve_buffer {name = "up", size = 8192, location = <vec>, auto = false, base = 8192} -> i32
    %down = pto.import_reserved_buffer {name = "down", peer_func = @producer} -> i32
    %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 64, slot_num = 8} (%a : i32) {__pto.frontend_id = 9 : i32} -> !pto.pipe
    %q = pto.initialize_l2l_pipe {dir_mask = 3, slot_size = 128, slot_num = 4} (%up : i32, %down : i32) {__pto.frontend_id = 1 : i32} -> !pto.pipe
    return
  }
}

// -----

// A one-way FIFO may span children, and both ends get the same address.
// CHECK: %[[BASE:.*]] = arith.constant 4096 : i32
// CHECK-NEXT: flag_base = 0} (%[[BASE]] : i32)
// CHECK: %[[BASE:.*]] = arith.constant 4096 : i32
// CHECK-NEXT: flag_base = 0} (%[[BASE]] : i32)
module attributes {pto.target_arch = "a5"} {
  module {
    func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
      %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 4096} -> i32
      %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%slots : i32) -> !pto.pipe
      return
    }
  }
  module {
    func.func @producer() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
      %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
      %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%slots : i32) -> !pto.pipe
      return
    }
  }
}

// -----

// A callee's FIFO is open together with its caller's.
// CHECK: slot_size = 64, slot_num = 8, flag_base = 0}
// CHECK: slot_size = 128, slot_num = 8, flag_base = 2}
module attributes {pto.target_arch = "a5"} {
  func.func @caller(%given: i32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 64, slot_num = 8, flag_base = 0} (%given : i32) -> !pto.pipe
    call @producer() : () -> ()
    return
  }
  func.func @producer() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
    %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 128, slot_num = 8} (%slots : i32) -> !pto.pipe
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 128, slot_num = 8} (%slots : i32) -> !pto.pipe
    return
  }
}

// -----

// Both ends may stand in one function, each in a section.
// CHECK: slot_size = 512, slot_num = 8, flag_base = 0}
// CHECK: slot_size = 512, slot_num = 8, flag_base = 0}
module attributes {pto.target_arch = "a5"} {
  func.func @f() {
    %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    pto.section.cube { %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 512, slot_num = 8} (%slots : i32) -> !pto.pipe }
    pto.section.vector { %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 512, slot_num = 8} (%slots : i32) -> !pto.pipe }
    return
  }
}
