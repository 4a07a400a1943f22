// RUN: DIAGNOSTICS -p pto-infer-validate-pipe-init

func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  // expected-error @+1 {{cannot mix 'split = 0' with other splits}}
  %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%slots : i32) -> !pto.pipe
  pto.tfree(%p : !pto.pipe) {split = 0}
  pto.tfree(%p : !pto.pipe) {split = 1}
  return
}

// -----

!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
func.func @producer(%tile: !acc) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
  // expected-error @+1 {{conflicting pipe split usage}}
  %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%slots : i32) -> !pto.pipe
  pto.tpush(%tile, %p : !acc, !pto.pipe) {split = 1}
  return
}
func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
  %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%slots : i32) -> !pto.pipe
  pto.tfree(%p : !pto.pipe) {split = 0}
  return
}

// -----

func.func @producer() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  %slots = pto.import_reserved_buffer {name = "slots", peer_func = @consumer} -> i32
  // expected-error @+1 {{conflicts with downstream users that split}}
  %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8, nosplit = true} (%slots : i32) -> !pto.pipe
  return
}
func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
  %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8} (%slots : i32) -> !pto.pipe
  pto.tfree(%p : !pto.pipe) {split = 2}
  return
}

// -----

// The ends are paired by the function that the name resolves to, however it is spelled.
module {
  module {
    func.func @producer() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
      %slots = pto.import_reserved_buffer {name = "slots", peer_func = @logical} -> i32
      // expected-error @+1 {{conflicting explicit 'nosplit'}}
      %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8, nosplit = false} (%slots : i32) -> !pto.pipe
      return
    }
  }
  module {
    func.func @consumer() attributes {pto.ptodsl.logical_name = "logical"} {
      %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
      %p = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 1024, slot_num = 8, nosplit = true} (%slots : i32) -> !pto.pipe
      return
    }
  }
}
