// RUN: ptopy-opt %s -t cpp | filecheck %s

!t = !pto.tile_buf<vec, 2x32xf16>
!half = !pto.tile_buf<vec, 2x16xf16>
module attributes {pto.target_arch = "a5"} {
  func.func @on_a5(%a: !t, %b: !t, %lo: !t, %hi: !t, %even: !half, %odd: !half) {
    // CHECK: TINTERLEAVE(hi, lo, b, a);
    pto.tinterleave ins(%a, %b : !t, !t) outs(%lo, %hi : !t, !t)
    // CHECK: TDEINTERLEAVE(b, a, hi, lo);
    pto.tdeinterleave ins(%lo, %hi : !t, !t) outs(%a, %b : !t, !t)
    // CHECK: TDEINTERLEAVE(odd, even, lo);
    pto.tdeinterleave ins(%lo : !t) outs(%even, %odd : !half, !half)
    return
  }
}
