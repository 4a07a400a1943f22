// RUN: ptopy-opt %s --split-input-file --verify-diagnostics -p pto-resolve-reserved-buffers | filecheck %s

// Id 17 is id 1 of the second Vector core, and the callee takes turns on 2 and 3.
// CHECK-COUNT-2: slot_num = 8, flag_base = 4}
module attributes {pto.target_arch = "a5"} {
  func.func @producer() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %a = pto.import_reserved_buffer {name = "a", peer_func = @consumer} -> i32
    %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 64, slot_num = 8} (%a : i32) -> !pto.pipe
    pto.set_intra_block <PIPE_FIX>, 17
    return
  }
  func.func private @signal(%i: index) {
    %c2 = arith.constant 2 : index
    %turn = arith.remui %i, %c2 : index
    %id = arith.addi %turn, %c2 : index
    pto.sync.set <PIPE_MTE3>, %id
    return
  }
  func.func @consumer(%i: index) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %a = pto.reserve_buffer {name = "a", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 64, slot_num = 8} (%a : i32) -> !pto.pipe
    func.call @signal(%i) : (index) -> ()
    return
  }
}

// -----

// Its other end is compiled elsewhere, and will take 0.
// CHECK: slot_num = 8, flag_base = 0}
func.func @one_end(%slot: !pto.tensor_view<16x16xf32>) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  // expected-warning @+1 {{takes flags 0 to 1, which hand-written sync also uses}}
  %p = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8}
      (%slot : !pto.tensor_view<16x16xf32>) {__pto.frontend_id = 0 : i32} -> !pto.pipe
  pto.sync.set <PIPE_FIX>, 1
  return
}

// -----

// The set is still up when the consumer pops, though neither function calls the other.
// CHECK-COUNT-2: slot_num = 8, flag_base = 2}
module attributes {pto.target_arch = "a5"} {
  func.func private @announce() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    pto.set_intra_block <PIPE_FIX>, 0
    return
  }
  func.func private @producer() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %a = pto.import_reserved_buffer {name = "a", peer_func = @consumer} -> i32
    %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 64, slot_num = 8} (%a : i32) -> !pto.pipe
    return
  }
  func.func private @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %a = pto.reserve_buffer {name = "a", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 64, slot_num = 8} (%a : i32) -> !pto.pipe
    return
  }
  func.func @kernel() attributes {pto.entry} {
    call @announce() : () -> ()
    call @producer() : () -> ()
    call @consumer() : () -> ()
    return
  }
}
