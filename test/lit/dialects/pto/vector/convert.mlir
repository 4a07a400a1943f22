// RUN: ROUNDTRIP
// RUN: ptopy-opt %s --split-input-file -t cpp | filecheck %s --check-prefix=CPP

!f32 = !pto.tile_buf<vec, 8x16xf32>
!f16 = !pto.tile_buf<vec, 8x16xf16>
!i16 = !pto.tile_buf<vec, 8x16xi16>
!work = !pto.tile_buf<vec, 1x256xf32>
func.func @on_a3(%a: !f32, %h: !f16, %n: !i16, %t: !work) {
  // CHECK: pto.tcvt ins({{.*}} {rmode = #pto<round_mode CAST_RINT>, satmode = #pto<saturation_mode OFF>}{{.*}}) outs({{.*}}){{$}}
  // CPP: TCVT(h, a, RoundMode::CAST_RINT, SaturationMode::OFF);
  pto.tcvt ins(%a : !f32) outs(%h : !f16)
  // CHECK: pto.tcvt ins({{.*}} {rmode = #pto<round_mode FLOOR>, satmode = #pto<saturation_mode ON>}{{.*}}) outs({{.*}}){{$}}
  // CPP: TCVT(n, a, RoundMode::CAST_FLOOR, SaturationMode::ON);
  pto.tcvt ins(%a {rmode = #pto<round_mode FLOOR>, satmode = #pto<saturation_mode ON>} : !f32) outs(%n : !i16)
  // CHECK: pto.tcvt ins({{.*}} {rmode = #pto<round_mode NONE>, satmode = #pto<saturation_mode OFF>}{{.*}}) outs({{.*}}){{$}}
  // CPP: TCVT(n, a, t, RoundMode::CAST_NONE, SaturationMode::OFF);
  pto.tcvt ins(%a, %t {rmode = #pto<round_mode NONE>, satmode = #pto<saturation_mode OFF>} : !f32, !work) outs(%n : !i16)
  // CHECK: pto.tcvt ins({{.*}} {rmode = #pto<round_mode CAST_RINT>, satmode = #pto<saturation_mode ON>}{{.*}}) outs({{.*}}){{$}}
  // CPP: TCVT(n, a, RoundMode::CAST_RINT, SaturationMode::ON);
  pto.tcvt ins(%a : !f32) outs(%n : !i16) {satmode = #pto<saturation_mode ON>}
  return
}

// -----

!long_bf16 = !pto.tile_buf<vec, 8x64xbf16>
!fp4 = !pto.tile_buf<vec, 8x32x!pto.f4E2M1x2>
module attributes {pto.target_arch = "a5"} {
  func.func @on_a5(%a: !long_bf16, %p: !fp4) {
    // CHECK: pto.tcvt ins({{.*}} {rmode = #pto<round_mode ODD>, satmode = #pto<saturation_mode OFF>}{{.*}}) outs({{.*}}){{$}}
    // CPP: TCVT(p, a, RoundMode::CAST_ODD, SaturationMode::OFF);
    pto.tcvt ins(%a {rmode = #pto<round_mode ODD>, satmode = #pto<saturation_mode OFF>} : !long_bf16) outs(%p : !fp4)
    return
  }
}
