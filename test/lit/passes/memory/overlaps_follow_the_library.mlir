// RUN: ptopy-opt %s --split-input-file -p pto-check-operand-overlap --verify-diagnostics

!t = !pto.tile_buf<vec, 16x16xf32>
!h = !pto.tile_buf<vec, 16x16xf16>
!small = !pto.tile_buf<vec, 8x8xf32>
!bits = !pto.tile_buf<vec, 16x32xui8, valid=16x2>
func.func @on_a3(%mask: !bits, %x: !t, %s: !small, %k: f32) {
  %at0 = arith.constant 0 : i64
  %at32 = arith.constant 32 : i64
  %low = pto.alloc_tile addr = %at0 : !t
  %shifted = pto.alloc_tile addr = %at32 : !t
  %halves = pto.alloc_tile addr = %at0 : !h
  %small = pto.alloc_tile addr = %at0 : !small
  pto.tsels ins(%mask, %x, %shifted, %k : !bits, !t, !t, f32) outs(%low : !t)
  // expected-warning @+1 {{expects src and tmp to share no byte}}
  pto.tsels ins(%mask, %low, %shifted, %k : !bits, !t, !t, f32) outs(%x : !t)
  // The first goes through tmp, and the second never touches it.
  pto.ttrans ins(%low, %x : !t, !t) outs(%shifted : !t)
  pto.ttrans ins(%s, %shifted : !small, !t) outs(%small : !small)
  pto.texp ins(%shifted : !t) outs(%low : !t)
  // expected-warning @+1 {{has a dst that starts 32 bytes into a source}}
  pto.texp ins(%low : !t) outs(%shifted : !t)
  pto.tcvt ins(%low : !t) outs(%halves : !h)
  // expected-warning @+1 {{dst takes more bytes for each row or element}}
  pto.tcvt ins(%halves : !h) outs(%low : !t)
  return
}

// -----

!t = !pto.tile_buf<vec, 2x64xi32>
module attributes {pto.target_arch = "a5"} {
  func.func @on_a5(%x: !t, %y: !t, %k: i32) {
    %at0 = arith.constant 0 : i64
    %at64 = arith.constant 64 : i64
    %low = pto.alloc_tile addr = %at0 : !t
    %shifted = pto.alloc_tile addr = %at64 : !t
    pto.tors ins(%low, %k : !t, i32) outs(%low : !t)
    pto.txor ins(%x, %y, %shifted : !t, !t, !t) outs(%low : !t)
    // expected-error @+1 {{expects src0 and dst1 to share no byte}}
    pto.tinterleave ins(%low, %x : !t, !t) outs(%y, %shifted : !t, !t)
    return
  }
}
