// RUN: ptopy-opt %s -p pto-rematerialize-fixpipe-vector-quant | filecheck %s

// Each push gets the latest scale of its own FIFO, with the element type that the other end pops.
// CHECK:      pto.set_quant_scalar(%arg1 : f32) {id = 0} {__pto.out_type = ui8}
// CHECK-NEXT: pto.tpush_to_aiv({{.*}}) {id = 0,
// CHECK-NEXT: pto.set_quant_scalar(%arg2 : f32) {id = 1} {__pto.out_type = f16}
// CHECK-NEXT: pto.tpush_to_aiv({{.*}}) {id = 1,
// CHECK-NEXT: pto.set_quant_vector(%arg3 : {{.*}}) {id = 2}
// CHECK-NEXT: pto.tpush_to_aiv({{.*}}) {id = 2,
// CHECK-NEXT: pto.set_quant_scalar(%arg1 : f32) {id = 0}
// CHECK-NEXT: pto.tpush_to_aiv({{.*}}) {id = 0,
// CHECK-NEXT: pto.set_quant_scalar(%arg2 : f32) {id = 0}
// CHECK-NEXT: pto.tpush_to_aiv({{.*}}) {id = 0,
!sums = !pto.tile_buf<acc, 16x32xi32, blayout=col_major, slayout=row_major, fractal=1024>
!scales = !pto.tile_buf<scaling, 1x32xf16>
module attributes {pto.target_arch = "a5"} {
  func.func @producer(%sums: !sums, %first: f32, %second: f32, %scales: !scales) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    %a = pto.import_reserved_buffer {name = "a", peer_func = @consumer} -> i32
    %b = pto.import_reserved_buffer {name = "b", peer_func = @consumer} -> i32
    %c = pto.import_reserved_buffer {name = "c", peer_func = @consumer} -> i32
    pto.aic_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = req8_scalar, relu = normal_relu>} (c2v_consumer_buf = %a : i32)
    pto.aic_initialize_pipe {id = 1, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %b : i32)
    pto.aic_initialize_pipe {id = 2, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_vec, relu = no_relu>} (c2v_consumer_buf = %c : i32)
    pto.set_quant_scalar(%first : f32) {id = 0}
    pto.set_quant_scalar(%second : f32) {id = 1}
    pto.set_quant_vector(%scales : !scales) {id = 2}
    pto.tpush_to_aiv(%sums : !sums) {id = 0, split = 0}
    pto.tpush_to_aiv(%sums : !sums) {id = 1, split = 0}
    pto.tpush_to_aiv(%sums : !sums) {id = 2, split = 0}
    pto.tpush_to_aiv(%sums : !sums) {id = 0, split = 0}
    pto.set_quant_scalar(%second : f32) {id = 0}
    pto.tpush_to_aiv(%sums : !sums) {id = 0, split = 0}
    return
  }
  func.func @consumer() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    %a = pto.reserve_buffer {name = "a", size = 8192, location = <vec>, auto = false, base = 0} -> i32
    %b = pto.reserve_buffer {name = "b", size = 8192, location = <vec>, auto = false, base = 8192} -> i32
    %c = pto.reserve_buffer {name = "c", size = 8192, location = <vec>, auto = false, base = 16384} -> i32
    pto.aiv_initialize_pipe {id = 0, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = req8_scalar, relu = normal_relu>} (c2v_consumer_buf = %a : i32)
    pto.aiv_initialize_pipe {id = 1, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_scalar, relu = no_relu>} (c2v_consumer_buf = %b : i32)
    pto.aiv_initialize_pipe {id = 2, dir_mask = 1, slot_size = 1024, nosplit = true,
        acc_push_epilogue = #pto.acc_push_epilogue<layout = nz2nd, quant = deqf16_vec, relu = no_relu>} (c2v_consumer_buf = %c : i32)
    %x = pto.tpop_from_aic {id = 0, split = 0} -> !pto.tile_buf<vec, 16x32xui8>
    %y = pto.tpop_from_aic {id = 1, split = 0} -> !pto.tile_buf<vec, 16x32xf16>
    %z = pto.tpop_from_aic {id = 2, split = 0} -> !pto.tile_buf<vec, 16x32xf16>
    return
  }
}
