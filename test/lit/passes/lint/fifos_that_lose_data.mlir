// RUN: DIAGNOSTICS -p pto-lint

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

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @producer() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    // expected-warning @+1 {{is not in vector code, so the C2V consumer's tiles may share its bytes: reserve it in @consumer}}
    %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%slots : i32) -> !pto.pipe
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %slots = pto.import_reserved_buffer {name = "slots", peer_func = @producer} -> i32
    %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%slots : i32) -> !pto.pipe
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @cube() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %out = pto.import_reserved_buffer {name = "in", peer_func = @vector} -> i32
    %in = pto.reserve_buffer {name = "in", size = 4096, location = <mat>, auto = false, base = 0} -> i32
    %other = pto.reserve_buffer {name = "other", size = 4096, location = <mat>, auto = false, base = 4096} -> i32
    %p = pto.initialize_l2l_pipe {dir_mask = 3, slot_size = 1024, slot_num = 4} (%out : i32, %in : i32) -> !pto.pipe
    return
  }
  func.func @vector() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %in = pto.reserve_buffer {name = "in", size = 4096, location = <vec>, auto = false, base = 0} -> i32
    %out = pto.import_reserved_buffer {name = "other", peer_func = @cube} -> i32
    // expected-warning @+1 {{pushes its V2C entries into another buffer than its peer pops them from}}
    %p = pto.initialize_l2l_pipe {dir_mask = 3, slot_size = 1024, slot_num = 4} (%in : i32, %out : i32) -> !pto.pipe
    return
  }
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>
!win = !pto.partition_tensor_view<16x16xf32>
module attributes {pto.target_arch = "a5"} {
  func.func @consumer(%x: !vec, %popped: !vec, %w: !win, %slots: i32) {
    pto.section.vector {
      %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8, flag_base = 0} (%slots : i32) -> !pto.pipe
      pto.tpop(%popped, %p : !vec, !pto.pipe) {split = 0}
      pto.tmov ins(%popped : !vec) outs(%x : !vec)
    }
    pto.section.vector {
      // expected-warning @+1 {{runs on both Vector cores, but reads a tile that only the first has written}}
      pto.tstore ins(%x : !vec) outs(%w : !win)
    }
    return
  }
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>
module attributes {pto.target_arch = "a5"} {
  func.func @consumer(%x: !vec, %y: !vec, %a: i32, %b: i32) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %whole = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8, flag_base = 0} (%a : i32) -> !pto.pipe
    // expected-warning @+1 {{splits its entries, but a FIFO beside it does not}}
    %halves = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 2048, slot_num = 8, flag_base = 2} (%b : i32) -> !pto.pipe
    pto.tpop(%x, %whole : !vec, !pto.pipe) {split = 0}
    pto.tpop(%y, %halves : !vec, !pto.pipe) {split = 1}
    return
  }
}
