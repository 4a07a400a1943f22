// RUN: DIAGNOSTICS

module attributes {pto.target_arch = "a5"} {
  func.func @half_a_register(%x: f32) {
    // expected-error @+1 {{a vreg has 256 bytes, so expected 64xf32}}
    %a = pto.vbr %x : f32 -> !pto.vreg<32xf32>
    return
  }
}

// -----

module attributes {pto.target_arch = "a3"} {
  func.func @other_target(%x: f32) {
    // expected-error @+1 {{needs A5}}
    %a = pto.vbr %x : f32 -> !pto.vreg<64xf32>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @mask_of_another_width(%a: !pto.vreg<64xf32>, %n: !pto.mask<b16>) {
    // expected-error @+1 {{expects !pto.mask<b32> for the lanes of !pto.vreg<64xf32>, got !pto.mask<b16>}}
    %b = pto.vabs %a, %n : !pto.vreg<64xf32>, !pto.mask<b16> -> !pto.vreg<64xf32>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @integer_exponential(%a: !pto.vreg<64xi32>, %m: !pto.mask<b32>) {
    // expected-error @+1 {{expects the element type of input to be f16 or f32}}
    %b = pto.vexp %a, %m : !pto.vreg<64xi32>, !pto.mask<b32> -> !pto.vreg<64xi32>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @scalar_of_another_type(%a: !pto.vreg<64xf32>, %x: f16, %m: !pto.mask<b32>) {
    // expected-error @+1 {{expects scalar to be f32, like the lanes, got f16}}
    %b = pto.vadds %a, %x, %m : !pto.vreg<64xf32>, f16, !pto.mask<b32> -> !pto.vreg<64xf32>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @name_and_mask_differ() {
    // expected-error @+1 {{makes !pto.mask<b16>, not !pto.mask<b32>}}
    %m = pto.pset_b16 "PAT_ALL" : !pto.mask<b32>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @unknown_pattern() {
    // expected-error @+1 {{got 'PAT_VL0'}}
    %m = pto.pset_b32 "PAT_VL0" : !pto.mask<b32>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @position_in_a_scalar(%x: f32, %m: !pto.mask<b32>) {
    // expected-error @+1 {{takes a position only with a vreg}}
    %a = pto.vdup %x, %m {position = "LOWEST"} : f32, !pto.mask<b32> -> !pto.vreg<64xf32>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @narrow_sum(%a: !pto.vreg<128xi16>, %n: !pto.mask<b16>) {
    // expected-error @+1 {{expects the result to be !pto.vreg<64xi32>}}
    %b = pto.vcadd %a, %n : !pto.vreg<128xi16>, !pto.mask<b16> -> !pto.vreg<128xi16>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @no_such_conversion(%a: !pto.vreg<64xi32>, %m: !pto.mask<b32>) {
    // expected-error @+1 {{expects the element type of result to be}}
    %b = pto.vcvt %a, %m : !pto.vreg<64xi32>, !pto.mask<b32> -> !pto.vreg<128xf16>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @part_of_one_width(%a: !pto.vreg<64xi32>, %m: !pto.mask<b32>) {
    // expected-error @+1 {{takes no part}}
    %b = pto.vcvt %a, %m {part = "ODD"} : !pto.vreg<64xi32>, !pto.mask<b32> -> !pto.vreg<64xf32>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @quarter_of_a_half(%a: !pto.vreg<64xf32>, %x: f32, %m: !pto.mask<b32>) {
    // expected-error @+1 {{part must be EVEN or ODD, got 'P2'}}
    %b = pto.vmulscvt %a, %x, %m, "A", "P2" : !pto.vreg<64xf32>, f32, !pto.mask<b32> -> !pto.vreg<128xf16>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @fused_rounding(%a: !pto.vreg<64xf32>, %x: f32, %m: !pto.mask<b32>) {
    // expected-error @+1 {{only supports rnd A, got 'Z'}}
    %b = pto.vmulscvt %a, %x, %m, "Z", "ODD" : !pto.vreg<64xf32>, f32, !pto.mask<b32> -> !pto.vreg<128xf16>
    return
  }
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @signed_pack(%a: !pto.vreg<64xi32>) {
    // expected-error @+1 {{expects the result to be !pto.vreg<128xui16>}}
    %b = pto.vpack %a, "LOWER" : !pto.vreg<64xi32> -> !pto.vreg<128xi16>
    return
  }
}
