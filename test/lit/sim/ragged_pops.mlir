// RUN: sed 's/ROWS/%%rest/; s/COLS/%%c16/' %s | ptopy check - 2>&1 | filecheck %s --check-prefix=RAGGED
// RUN: sed 's/ROWS/%%c8/; s/COLS/%%c8/' %s | ptopy check - 2>&1 | filecheck %s --check-prefix=NARROW
// RUN: sed 's/ROWS/%%c8/; s/COLS/%%c16/' %s | ptopy check - 2>&1 | filecheck %s --check-prefix=WHOLE

// A pop from a GM slot finds its rows from its own valid shape, whatever was pushed.

!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!half = !pto.tile_buf<vec, 8x16xf32, valid=?x?>

func.func @send(%ring: !pto.ptr<f32>) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  %slots = pto.import_reserved_buffer {name = "slots", peer_func = @receive} -> i32
  pto.aic_initialize_pipe {dir_mask = 1, slot_size = 1024, slot_num = 2} (gm_slot_buffer = %ring : !pto.ptr<f32>, c2v_consumer_buf = %slots : i32)
  %c = pto.alloc_tile : !acc
  pto.tpush_to_aiv(%c : !acc) {split = 1}
  pto.barrier <PIPE_ALL>
  return
}

func.func @receive(%ring: !pto.ptr<f32>, %lane: index) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %c5 = arith.constant 5 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %less = arith.muli %lane, %c5 : index
  %rest = arith.subi %c8, %less : index
  %slots = pto.reserve_buffer {name = "slots", size = 2048, location = <vec>, auto = true} -> i32
  pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024, slot_num = 2} (gm_slot_buffer = %ring : !pto.ptr<f32>, c2v_consumer_buf = %slots : i32)
  %x = pto.tpop_from_aic(ROWS, COLS) {split = 1} -> !half
  pto.tfree_from_aic {split = 1}
  return
}

// RAGGED: warning: 'pto.tpop_from_aic' op starts the second core's half at row 3, {{.*}} ends at 8
// NARROW: warning: 'pto.tpop_from_aic' op takes the rows of its entry to be 8 elements apart, but they are 16
// WHOLE: warning: 'pto.tpush_to_aiv' op reads bytes of %c of cube that hold nothing yet
// WHOLE: 0 errors, 1 warning
