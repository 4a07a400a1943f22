// RUN: DIAGNOSTICS -p pto-rematerialize-fixpipe-vector-quant

!sums = !pto.tile_buf<acc, 16x32xi32, blayout=col_major, slayout=row_major, fractal=1024>
#to_half = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>
module attributes {pto.target_arch = "a5"} {
  func.func @producer(%sums: !sums, %first: f32, %second: f32, %which: i1) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %a = pto.import_reserved_buffer {name = "a", peer_func = @consumer} -> i32
    pto.aic_initialize_pipe {dir_mask = 1, slot_size = 1024, nosplit = true, acc_push_epilogue = #to_half} (c2v_consumer_buf = %a : i32)
    pto.set_quant_scalar(%first : f32) {id = 0}
    scf.if %which {
      // expected-warning @below {{has no effect: it sets the scales of the later pushes in its own block alone}}
      pto.set_quant_scalar(%second : f32) {id = 0}
    }
    pto.tpush_to_aiv(%sums : !sums) {split = 0}
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %a = pto.reserve_buffer {name = "a", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    pto.aiv_initialize_pipe {dir_mask = 1, slot_size = 1024, nosplit = true, acc_push_epilogue = #to_half} (c2v_consumer_buf = %a : i32)
    %x = pto.tpop_from_aic {split = 0} -> !pto.tile_buf<vec, 16x32xf16>
    return
  }
}
// EXAMPLE: pto-rematerialize-fixpipe-vector-quant
