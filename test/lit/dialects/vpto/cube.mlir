// RUN: ROUNDTRIP

module attributes {pto.target_arch = "a5"} {
  func.func @ops(%g: !pto.ptr<f16, gm>, %l: !pto.ptr<f16, l1>, %u: !pto.ptr<f32, ub>, %a: !pto.ptr<f32, l0a>, %b: !pto.ptr<f32, l0b>,
      %c: !pto.ptr<f32, l0c>, %t: !pto.ptr<f32, fb>, %w: !pto.ptr<f32, l1>, %n: i64, %x: f32, %h: f16, %p: i32) {
    // CHECK: pto.mad %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} unit_flag(check_only) disable_gemv nosat tf32_mode(round_away) n_dir : !pto.ptr<f32, l0a>, !pto.ptr<f32, l0b>, !pto.ptr<f32, l0c>, i64, i64, i64
    pto.mad %a, %b, %c, %n, %n, %n unit_flag(check_only) disable_gemv nosat tf32_mode(round_away) n_dir : !pto.ptr<f32, l0a>, !pto.ptr<f32, l0b>, !pto.ptr<f32, l0c>, i64, i64, i64
    // CHECK: pto.mad_acc %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} sat : !pto.ptr<f32, l0a>, !pto.ptr<f32, l0b>, !pto.ptr<f32, l0c>, i64, i64, i64
    pto.mad_acc %a, %b, %c, %n, %n, %n sat : !pto.ptr<f32, l0a>, !pto.ptr<f32, l0b>, !pto.ptr<f32, l0c>, i64, i64, i64
    // CHECK: pto.mte_l1_l0b %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} {transpose = true} : !pto.ptr<f32, l1>, !pto.ptr<f32, l0b>, i64, i64, i64, i64
    pto.mte_l1_l0b %w, %b, %n, %n, %n, %n {transpose = true} : !pto.ptr<f32, l1>, !pto.ptr<f32, l0b>, i64, i64, i64, i64
    // CHECK: pto.mte_l1_l0a_mx %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.ptr<f16, l1>, !pto.ptr<f32, l0a>, i64, i64, i64, i64, i64, i64
    pto.mte_l1_l0a_mx %l, %a, %n, %n, %n, %n, %n, %n : !pto.ptr<f16, l1>, !pto.ptr<f32, l0a>, i64, i64, i64, i64, i64, i64
    // CHECK: pto.load_cbuf_to_ca %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.ptr<f32, l1>, !pto.ptr<f32, l0a>, i64, i64, i64, i64, i64, i64, i64
    pto.load_cbuf_to_ca %w, %a, %n, %n, %n, %n, %n, %n, %n : !pto.ptr<f32, l1>, !pto.ptr<f32, l0a>, i64, i64, i64, i64, i64, i64, i64
    // CHECK: pto.raw_fill_l1 %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} {fill_word_bits = 16 : i64} : !pto.ptr<f16, l1>, i64, i32, i64, i64, i64
    pto.raw_fill_l1 %l, %n, %p, %n, %n, %n {fill_word_bits = 16 : i64} : !pto.ptr<f16, l1>, i64, i32, i64, i64, i64
    // CHECK: pto.mte_l1_fb %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} nburst(%{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}) : !pto.ptr<f32, l1>, !pto.ptr<f32, fb>, i64, i64, i64, i64
    pto.mte_l1_fb %w, %t, %n nburst(%n, %n, %n) : !pto.ptr<f32, l1>, !pto.ptr<f32, fb>, i64, i64, i64, i64
    // CHECK: pto.mte_l0c_l1 %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, nz2nz(%{{[^ ]+}}), nosat : !pto.ptr<f32, l0c>, !pto.ptr<f32, l1>, i64, i64, i64, i64, i64
    pto.mte_l0c_l1 %c, %w, %n, %n, %n, %n, nz2nz(%n), nosat : !pto.ptr<f32, l0c>, !pto.ptr<f32, l1>, i64, i64, i64, i64, i64
    // CHECK: pto.mte_l0c_l1 %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, pre_quant(%{{[^ ]+}}, mode = f32_f16), pre_relu(mode = no_relu, clip = %{{[^ ]+}}), sat(preserve_nan) : !pto.ptr<f32, l0c>, !pto.ptr<f16, l1>, i64, i64, i64, i64, f32, f16
    pto.mte_l0c_l1 %c, %l, %n, %n, %n, %n, pre_quant(%x, mode = f32_f16), pre_relu(mode = no_relu, clip = %h), sat(preserve_nan) : !pto.ptr<f32, l0c>, !pto.ptr<f16, l1>, i64, i64, i64, i64, f32, f16
    // CHECK: pto.mte_l0c_gm %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, unit_flag(check_and_clear), pre_quant(%{{[^ ]+}}, mode = qf322f16_pre_vec), pre_relu(%{{[^ ]+}}, mode = scalar_relu, clip = %{{[^ ]+}}), nz2dn(%{{[^ ]+}}), loop3(%{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}), sat, atomic(type = f16, op = max) : !pto.ptr<f32, l0c>, !pto.ptr<f16, gm>, i64, i64, i64, i64, i64, i64, !pto.ptr<f32, fb>, f32, f16, i64, i64, i64, i64
    pto.mte_l0c_gm %c, %g, %n, %n, %n, %n, %n, %n, unit_flag(check_and_clear), pre_quant(%t, mode = qf322f16_pre_vec), pre_relu(%x, mode = scalar_relu, clip = %h), nz2dn(%n), loop3(%n, %n, %n), sat, atomic(type = f16, op = max) : !pto.ptr<f32, l0c>, !pto.ptr<f16, gm>, i64, i64, i64, i64, i64, i64, !pto.ptr<f32, fb>, f32, f16, i64, i64, i64, i64
    // CHECK: pto.mte_l0c_ub %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, dst_mode(%{{[^ ]+}}), pre_relu(%{{[^ ]+}}, mode = vector_relu) : !pto.ptr<f32, l0c>, !pto.ptr<f32, ub>, i64, i64, i64, i64, i64, !pto.ptr<f32, fb>
    pto.mte_l0c_ub %c, %u, %n, %n, %n, %n, dst_mode(%n), pre_relu(%t, mode = vector_relu) : !pto.ptr<f32, l0c>, !pto.ptr<f32, ub>, i64, i64, i64, i64, i64, !pto.ptr<f32, fb>
    // CHECK: pto.mte_l0c_ub %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, dst_mode(split_n), nz2nd : !pto.ptr<f32, l0c>, !pto.ptr<f32, ub>, i64, i64, i64, i64
    pto.mte_l0c_ub %c, %u, %n, %n, %n, %n, dst_mode(split_n), nz2nd : !pto.ptr<f32, l0c>, !pto.ptr<f32, ub>, i64, i64, i64, i64
    // CHECK: pto.set_quant_pre %{{[^ ]+}} : f32
    pto.set_quant_pre %x : f32
    // CHECK: pto.mte_l1_l0a %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.ptr<f32, l1>, !pto.ptr<f32, l0a>, i64, i64, i64, i64
    pto.mte_l1_l0a %w, %a, m(%n), k(%n), start_row(%n), start_col(%n) : !pto.ptr<f32, l1>, !pto.ptr<f32, l0a>, i64, i64, i64, i64
    return
  }
}
