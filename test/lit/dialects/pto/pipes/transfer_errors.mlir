// RUN: DIAGNOSTICS

// `*_to_aiv` is work for Cube, whatever its last word says.
!slot = !pto.tensor_view<16x16xf32>
func.func @f(%ring: !slot) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024} (gm_slot_tensor = %ring : !slot)
  // expected-error @+1 {{must be inside a cube kernel function or section}}
  %e = pto.talloc_to_aiv {split = 0} -> !slot
  return
}

// -----

!slot = !pto.tensor_view<16x16xf32>
func.func @f(%ring: !slot) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  pto.aic_initialize_pipe {dir_mask = 2, slot_size = 1024} (gm_slot_tensor = %ring : !slot)
  // expected-error @+1 {{must be inside a vector kernel function or section}}
  %e = pto.talloc_to_aic {split = 0} -> !slot
  return
}

// -----

!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
func.func @f(%slots: i32, %tile: !acc) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  %p = pto.initialize_l2l_pipe {dir_mask = 2, slot_size = 1024, slot_num = 8} (%slots : i32) -> !pto.pipe
  // expected-error @+1 {{must be inside a vector kernel function or section}}
  pto.tpush(%tile, %p : !acc, !pto.pipe) {split = 0}
  return
}

// -----

!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
func.func @f(%tile: !acc) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  // expected-error @+1 {{expects 'id' = 0 to match an initialize_pipe op}}
  pto.tpush_to_aiv(%tile : !acc) {split = 0}
  return
}

// -----

func.func @f(%p: !pto.pipe) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  // expected-error @+1 {{expects its pipe to come straight from an init op}}
  pto.tfree(%p : !pto.pipe) {split = 0}
  return
}

// -----

func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  pto.aic_initialize_pipe {dir_mask = 1, slot_size = 1024} (c2v_consumer_buf = %slots : i32)
  // expected-error @+1 {{needs a V2C FIFO, but its init has dir_mask = 1}}
  pto.tfree_from_aiv {split = 0}
  return
}

// -----

!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
func.func @f(%tile: !acc) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  // expected-error @+1 {{expects 'split' to be 0, 1, 2, 3 or 4, got 5}}
  pto.tpush_to_aiv(%tile : !acc) {split = 5}
  return
}

// -----

!mat = !pto.tile_buf<mat, 16x16xf32, blayout=col_major, slayout=row_major>
func.func @f(%slots: i32, %tile: !mat) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  pto.aic_initialize_pipe {dir_mask = 1, slot_size = 1024} (c2v_consumer_buf = %slots : i32)
  // expected-error @+1 {{expects a tile in acc on a C2V FIFO, got mat}}
  pto.tpush_to_aiv(%tile : !mat) {split = 0}
  return
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>
!slot = !pto.tensor_view<16x16xf32>
func.func @f(%ring: !slot) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024} (gm_slot_tensor = %ring : !slot)
  // expected-error @+1 {{has no consumer buffer to hold a tile}}
  %t = pto.tpop_from_aic {split = 0} -> !vec
  return
}

// -----

!slot = !pto.tensor_view<16x16xf32>
func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024} (c2v_consumer_buf = %slots : i32)
  // expected-error @+1 {{ring is not given as a tensor_view}}
  %t = pto.tpop_from_aic {split = 0} -> !slot
  return
}

// -----

!slot = !pto.tensor_view<16x16xf32>
func.func @f(%ring: !slot) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024} (gm_slot_tensor = %ring : !slot)
  // expected-error @+1 {{expects the entry to match the FIFO's slot}}
  %t = pto.tpop_from_aic {split = 0} -> !pto.tensor_view<8x32xf32>
  return
}

// -----

!slot = !pto.tensor_view<16x16xf32>
func.func @f(%ring: !slot) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 512} (gm_slot_tensor = %ring : !slot)
  // expected-error @+1 {{at most slot_size, 512 bytes, but 16x16 takes 1024}}
  %t = pto.tpop_from_aic {split = 0} -> !slot
  return
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>
func.func @f(%n: index) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  // expected-error @+1 {{expects a tile with valid=?x?}}
  %t = pto.tpop_from_aic(%n, %n) {split = 0} -> !vec
  return
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>
func.func @f(%lane: i64) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  // expected-error @+1 {{expects 'aiv_subblockid' only for a tile whose 'split' is 1, 2, 3 or 4}}
  %t = pto.tpop_from_aic {split = 0} aiv_subblockid(%lane) -> !vec
  return
}

// -----

!dyn = !pto.tile_buf<vec, 8x16xf32, valid=?x?>
func.func @f() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  // expected-error @+1 {{expects valid_row and valid_col for split = 3}}
  %t = pto.tpop_from_aic {split = 3} -> !dyn
  return
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @f(%slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024} (c2v_consumer_buf = %slots : i32)
    // expected-error @+1 {{has both a GM ring and a consumer buffer}}
    pto.tfree_from_aic {split = 4}
    return
  }
}

// -----

!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!slot = !pto.tensor_view<16x16xf32>
func.func @f(%slots: i32, %ring: !slot, %tile: !acc) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  pto.aic_initialize_pipe {dir_mask = 1, slot_size = 1024} (gm_slot_tensor = %ring : !slot, c2v_consumer_buf = %slots : i32)
  // expected-error @+1 {{expects an odd number of valid columns for split = 4, got 16}}
  pto.tpush_to_aiv(%tile : !acc) {split = 4}
  return
}

// -----

!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
func.func @f(%tile: !acc) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  // expected-error @+1 {{does not take the fixpipe setting 'atomic_type'}}
  pto.tpush_to_aiv(%tile : !acc) {split = 0} {atomic_type = 1}
  return
}
