// RUN: ROUNDTRIP
// RUN: ptopy-opt %s --split-input-file -t cpp | filecheck %s --check-prefix=CPP

!f32 = !pto.tile_buf<vec, 8x16xf32>
!row = !pto.tile_buf<vec, 1x16xf32>
func.func @on_a3(%a: !f32, %b: !f32, %t: !f32, %d: !f32, %s_f32: f32, %r: !row) {
  // CHECK: pto.tpow ins({{.*}}) outs({{.*}}) {precisionType = #pto<pow_precision default>}{{$}}
  // CPP: TPOW(d, a, b, t);
  pto.tpow ins(%a, %b, %t : !f32, !f32, !f32) outs(%d : !f32) {precisionType = #pto<pow_precision default>}
  // CHECK: pto.trems ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TREMS(d, a, s_f32, r);
  pto.trems ins(%a, %s_f32, %r : !f32, f32, !row) outs(%d : !f32)
  // CHECK: pto.tfmod ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TFMOD(d, a, b);
  pto.tfmod ins(%a, %b : !f32, !f32) outs(%d : !f32)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!small = !pto.tile_buf<vec, 1x8xf32>
module attributes {pto.target_arch = "a5"} {
  func.func @on_a5(%a: !f32, %s_f32: f32, %t: !f32, %d: !f32, %b: !f32, %r: !small) {
    // CHECK: pto.tpows ins({{.*}}) outs({{.*}}) {precisionType = #pto<pow_precision high_precision>}{{$}}
    // CPP: TPOWS<PowAlgorithm::HIGH_PRECISION>(d, a, s_f32, t);
    pto.tpows ins(%a, %s_f32, %t : !f32, f32, !f32) outs(%d : !f32) {precisionType = #pto<pow_precision high_precision>}
    // CHECK: pto.trem ins({{.*}}) outs({{.*}}) {precisionType = #pto<rem_precision high_precision>}{{$}}
    // CPP: TREM<RemAlgorithm::HIGH_PRECISION>(d, a, b, r);
    pto.trem ins(%a, %b, %r : !f32, !f32, !small) outs(%d : !f32) {precisionType = #pto<rem_precision high_precision>}
    return
  }
}
