// RUN: ROUNDTRIP
// RUN: ptopy compile %s --pto-level=level3 | filecheck %s --check-prefix=CPP

// An Ascend950 device means A5, so the FIFO needs no ring in GM.
// CHECK: acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = req8_scalar, relu = normal_relu>}(
// CHECK: pto.set_quant_scalar(%arg1 : f32) {id = 0}
// CHECK: pto.set_quant_vector(%arg2 : !pto.tile_buf<scaling, 1x32xf16>) {id = 1}
!sums = !pto.tile_buf<acc, 16x32xi32, blayout=col_major, slayout=row_major, fractal=1024>
!scales = !pto.tile_buf<scaling, 1x32xf16>

// CPP:      SET_QUANT_SCALAR<uint8_t>(scale);
// CPP-NEXT: TPUSH<TPipe<0, {{.*}}, FixpipeParams<LayoutMode_t::NZ2ND, QuantMode_t::REQ8, ReluPreMode::NormalRelu>>(
// CPP-NEXT: SET_QUANT_VECTOR(scales);
// CPP-NEXT: TPUSH<TPipe<2, {{.*}}, FixpipeParams<LayoutMode_t::NZ2ND, QuantMode_t::VDEQF16, ReluPreMode::NoRelu>>(
module attributes {"pto.device-spec" = "Ascend950"} {
  func.func @producer(%sums: !sums, %scale: f32, %scales: !scales) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %a = pto.import_reserved_buffer {name = "a", peer_func = @consumer} -> i32
    %b = pto.import_reserved_buffer {name = "b", peer_func = @consumer} -> i32
    pto.aic_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = req8_scalar, relu = normal_relu>} (c2v_consumer_buf = %a : i32)
    pto.aic_initialize_pipe {id = 1, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_vec, relu = no_relu>} (c2v_consumer_buf = %b : i32)
    pto.set_quant_scalar(%scale : f32) {id = 0}
    pto.set_quant_vector(%scales : !scales) {id = 1}
    pto.tpush_to_aiv(%sums : !sums) {id = 0, split = 0}
    pto.tpush_to_aiv(%sums : !sums) {id = 1, split = 0}
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %a = pto.reserve_buffer {name = "a", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    %b = pto.reserve_buffer {name = "b", size = 8192, location = <vec>, auto = false, base = 8192} -> i32
    pto.aiv_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = req8_scalar, relu = normal_relu>} (c2v_consumer_buf = %a : i32)
    pto.aiv_initialize_pipe {id = 1, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_vec, relu = no_relu>} (c2v_consumer_buf = %b : i32)
    %x = pto.tpop_from_aic {id = 0, split = 0} -> !pto.tile_buf<vec, 16x32xui8>
    %y = pto.tpop_from_aic {id = 1, split = 0} -> !pto.tile_buf<vec, 16x32xf16>
    return
  }
}
