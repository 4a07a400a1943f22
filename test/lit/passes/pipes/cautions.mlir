// RUN: DIAGNOSTICS -p pto-resolve-reserved-buffers

module attributes {pto.target_arch = "a5"} {
  func.func @producer() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
    %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%slots : i32) -> !pto.pipe
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    // expected-warning @+1 {{holds 4096 bytes, but its FIFO goes round 8 slots of 1024}}
    %slots = pto.reserve_buffer {name = "slots", size = 4096, location = <vec>, auto = false, base = 0} -> i32
    %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%slots : i32) -> !pto.pipe
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @producer() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
    %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%slots : i32) -> !pto.pipe
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    // expected-warning @+1 {{is in mat, but its C2V FIFO overwrites that address in vec}}
    %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <mat>, auto = false, base = 0} -> i32
    %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%slots : i32) -> !pto.pipe
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    // expected-warning @+1 {{has 5 slots, so a push may overwrite an unread entry}}
    %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 5, flag_base = 0} (%slots : i32) -> !pto.pipe
    return
  }
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>
module attributes {pto.target_arch = "a5"} {
  func.func @f(%slots: i32, %tile: !vec) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 512, slot_num = 8, flag_base = 0} (%slots : i32) -> !pto.pipe
    // expected-warning @+1 {{gives a tile of 1024 bytes, which runs into the next slot of 512}}
    pto.tpop(%tile, %p : !vec, !pto.pipe) {split = 0}
    return
  }
}

// -----

func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  // expected-warning @+1 {{has no ring in GM, but on A2/A3}}
  %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8, flag_base = 0} (%slots : i32) -> !pto.pipe
  return
}
