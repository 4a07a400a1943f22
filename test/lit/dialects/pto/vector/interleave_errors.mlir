// RUN: DIAGNOSTICS

!t = !pto.tile_buf<vec, 2x32xf16>
func.func @f(%a: !t, %lo: !t, %hi: !t) {
  // expected-error @+1 {{needs A5}}
  pto.tinterleave ins(%a, %a : !t, !t) outs(%lo, %hi : !t, !t)
  return
}

// -----

!t = !pto.tile_buf<vec, 2x32xf16, valid=2x31>
module attributes {pto.target_arch = "a5"} {
  func.func @f(%a: !t, %lo: !t, %hi: !t) {
    // expected-error @+1 {{an even number of valid columns, got 31}}
    pto.tinterleave ins(%a, %a : !t, !t) outs(%lo, %hi : !t, !t)
    return
  }
}

// -----

!t = !pto.tile_buf<vec, 2x32xf16>
module attributes {pto.target_arch = "a5"} {
  func.func @f(%a: !t, %even: !t, %odd: !t) {
    // expected-error @+1 {{dst0 and dst1 to have 16 valid columns, got 32}}
    pto.tdeinterleave ins(%a : !t) outs(%even, %odd : !t, !t)
    return
  }
}
