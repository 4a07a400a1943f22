// RUN: ROUNDTRIP
// RUN: ptopy-opt %s --split-input-file -t cpp | filecheck %s --check-prefix=CPP

!f32 = !pto.tile_buf<vec, 8x16xf32>
func.func @on_a3(%a: !f32, %b: !f32, %d: !f32, %s_f32: f32) {
  // CHECK: pto.tadd ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TADD(d, a, b);
  pto.tadd ins(%a, %b : !f32, !f32) outs(%d : !f32)
  // CHECK: pto.tmin ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TMIN(d, a, b);
  pto.tmin ins(%a, %b : !f32, !f32) outs(%d : !f32)
  // CHECK: pto.tneg ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TNEG(d, a);
  pto.tneg ins(%a : !f32) outs(%d : !f32)
  // CHECK: pto.texp ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TEXP(d, a);
  pto.texp ins(%a : !f32) outs(%d : !f32) {precisionType = #pto<exp_precision default>}
  // CHECK: pto.trsqrt ins({{.*}}) outs({{.*}}) {precisionType = #pto<rsqrt_precision default>}{{$}}
  // CPP: TRSQRT(d, a);
  pto.trsqrt ins(%a : !f32) outs(%d : !f32)
  // CHECK: pto.tmuls ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TMULS(d, a, s_f32);
  pto.tmuls ins(%a, %s_f32 : !f32, f32) outs(%d : !f32)
  // CHECK: pto.tdivs ins({{.*}}) outs({{.*}}) {precisionType = #pto<div_precision default>}{{$}}
  // CPP: TDIVS(d, s_f32, a);
  pto.tdivs ins(%s_f32, %a : f32, !f32) outs(%d : !f32) {precisionType = #pto<div_precision default>}
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!small = !pto.tile_buf<vec, 1x8xf32>
!bf16 = !pto.tile_buf<vec, 8x16xbf16>
!part = !pto.tile_buf<vec, 8x16xf32, valid=4x16>
module attributes {pto.target_arch = "a5"} {
  func.func @on_a5(
      %a: !f32, %b: !f32, %d: !f32, %s_f32: f32, %t: !small, %h: !bf16, %s_bf16: bf16, %p: !part) {
    // CHECK: pto.tdiv ins({{.*}}) outs({{.*}}) {precisionType = #pto<div_precision high_precision>}{{$}}
    // CPP: TDIV<DivAlgorithm::HIGH_PRECISION>(d, a, b);
    pto.tdiv ins(%a, %b : !f32, !f32) outs(%d : !f32) {precisionType = #pto<div_precision high_precision>}
    // CHECK: pto.tdivs ins({{.*}}) outs({{.*}}) {precisionType = #pto<div_precision high_precision>}{{$}}
    // CPP: TDIVS<DivAlgorithm::HIGH_PRECISION>(d, a, s_f32);
    pto.tdivs ins(%a, %s_f32 : !f32, f32) outs(%d : !f32) {precisionType = #pto<div_precision high_precision>}
    // CHECK: pto.trsqrt ins({{.*}}) outs({{.*}}) {precisionType = #pto<rsqrt_precision high_precision>}{{$}}
    // CPP: TRSQRT<RsqrtAlgorithm::HIGH_PRECISION>(d, a, t);
    pto.trsqrt ins(%a, %t : !f32, !small) outs(%d : !f32) {precisionType = #pto<rsqrt_precision high_precision>}
    // CHECK: pto.tmaxs ins({{.*}}) outs({{.*}}){{$}}
    // CPP: TMAXS(h, h, s_bf16);
    pto.tmaxs ins(%h, %s_bf16 : !bf16, bf16) outs(%h : !bf16)
    // CHECK: pto.tmuls ins({{.*}}) outs({{.*}}){{$}}
    // CPP: TMULS(p, a, s_f32);
    pto.tmuls ins(%a, %s_f32 : !f32, f32) outs(%p : !part)
    return
  }
}
