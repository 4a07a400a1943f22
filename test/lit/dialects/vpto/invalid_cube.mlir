// RUN: DIAGNOSTICS

module attributes {pto.target_arch = "a5"} {
  func.func @scaled_f32(%a: !pto.ptr<f32, l0a>, %b: !pto.ptr<f32, l0b>, %c: !pto.ptr<f32, l0c>, %n: i64) {
    // expected-error @+1 {{cannot multiply f32 by f32}}
    pto.mad_mx %a, %b, %c, %n, %n, %n : !pto.ptr<f32, l0a>, !pto.ptr<f32, l0b>, !pto.ptr<f32, l0c>, i64, i64, i64
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @five_controls(%w: !pto.ptr<f32, l1>, %a: !pto.ptr<f32, l0a>, %n: i64) {
    // expected-error @+1 {{or all six controls, got 5 values}}
    pto.mte_l1_l0a %w, %a, %n, %n, %n, %n, %n : !pto.ptr<f32, l1>, !pto.ptr<f32, l0a>, i64, i64, i64, i64, i64
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @mixed_names(%w: !pto.ptr<f32, l1>, %a: !pto.ptr<f32, l0a>, %n: i64) {
    // expected-error @+1 {{expects the fields (m, k, start_row, start_col) or (x_start}}
    pto.mte_l1_l0a_mx %w, %a, m(%n), x_step(%n) : !pto.ptr<f32, l1>, !pto.ptr<f32, l0a>, i64, i64
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @long_step(%w: !pto.ptr<f32, l1>, %a: !pto.ptr<f32, l0a>, %n: i64) {
    %k = arith.constant 300 : i64
    // expected-error @+1 {{expects m_step to be from 1 to 255, got 300}}
    pto.mte_l1_l0a %w, %a, %n, %n, %k, %n, %n, %n : !pto.ptr<f32, l1>, !pto.ptr<f32, l0a>, i64, i64, i64, i64, i64, i64
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @odd_pattern(%l: !pto.ptr<f16, l1>, %n: i64, %p: i32) {
    // expected-error @+1 {{expects fill_word_bits to be 16 or 32}}
    pto.raw_fill_l1 %l, %n, %p, %n, %n, %n {fill_word_bits = 8} : !pto.ptr<f16, l1>, i64, i32, i64, i64, i64
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @wrong_mode(%c: !pto.ptr<f32, l0c>, %l: !pto.ptr<f16, l1>, %n: i64, %x: f32) {
    // expected-error @+1 {{but deqf16_scalar converts i32 to f16}}
    pto.mte_l0c_l1 %c, %l, %n, %n, %n, %n, pre_quant(%x, mode = deqf16_scalar) : !pto.ptr<f32, l0c>, !pto.ptr<f16, l1>, i64, i64, i64, i64, f32
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @scalar_for_a_table(%c: !pto.ptr<f32, l0c>, %l: !pto.ptr<f16, l1>, %n: i64, %x: f32) {
    // expected-error @+1 {{expects a pointer into scaling for qf322f16_pre_vec}}
    pto.mte_l0c_l1 %c, %l, %n, %n, %n, %n, pre_quant(%x, mode = qf322f16_pre_vec) : !pto.ptr<f32, l0c>, !pto.ptr<f16, l1>, i64, i64, i64, i64, f32
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @no_slope(%c: !pto.ptr<f32, l0c>, %w: !pto.ptr<f32, l1>, %n: i64) {
    // expected-error @+1 {{expects a slope}}
    pto.mte_l0c_l1 %c, %w, %n, %n, %n, %n, pre_relu(mode = scalar_relu) : !pto.ptr<f32, l0c>, !pto.ptr<f32, l1>, i64, i64, i64, i64
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @clipped_f32(%c: !pto.ptr<f32, l0c>, %w: !pto.ptr<f32, l1>, %n: i64, %x: f32) {
    // expected-error @+1 {{cannot clip f32}}
    pto.mte_l0c_l1 %c, %w, %n, %n, %n, %n, pre_relu(mode = no_relu, clip = %x) : !pto.ptr<f32, l0c>, !pto.ptr<f32, l1>, i64, i64, i64, i64, f32
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @no_stride(%c: !pto.ptr<f32, l0c>, %w: !pto.ptr<f32, l1>, %n: i64) {
    // expected-error @+1 {{nz2dn(stride)}}
    pto.mte_l0c_l1 %c, %w, %n, %n, %n, %n, nz2dn : !pto.ptr<f32, l0c>, !pto.ptr<f32, l1>, i64, i64, i64, i64
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @other_atomic_type(%c: !pto.ptr<f32, l0c>, %g: !pto.ptr<f16, gm>, %n: i64) {
    // expected-error @+1 {{expects the element type of dst to be f32}}
    pto.mte_l0c_gm %c, %g, %n, %n, %n, %n, %n, %n, atomic(type = f32, op = add) : !pto.ptr<f32, l0c>, !pto.ptr<f16, gm>, i64, i64, i64, i64, i64, i64
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @no_core(%c: !pto.ptr<f32, l0c>, %u: !pto.ptr<f32, ub>, %n: i64) {
    // expected-error @+1 {{expects one dst_mode}}
    pto.mte_l0c_ub %c, %u, %n, %n, %n, %n : !pto.ptr<f32, l0c>, !pto.ptr<f32, ub>, i64, i64, i64, i64
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @uneven_halves(%c: !pto.ptr<f32, l0c>, %u: !pto.ptr<f32, ub>, %n: i64) {
    %k = arith.constant 300 : i64
    // expected-error @+1 {{expects n to be a multiple of 32}}
    pto.mte_l0c_ub %c, %u, %n, %k, %n, %n, dst_mode(split_n) : !pto.ptr<f32, l0c>, !pto.ptr<f32, ub>, i64, i64, i64, i64
    return
  }
}
