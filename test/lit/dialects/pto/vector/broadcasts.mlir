// RUN: ROUNDTRIP
// RUN: ptopy-opt %s --split-input-file -t cpp | filecheck %s --check-prefix=CPP

!column = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>
!f32 = !pto.tile_buf<vec, 8x16xf32>
!row = !pto.tile_buf<vec, 1x16xf32>
!work = !pto.tile_buf<vec, 1x256xf32>
!block = !pto.tile_buf<vec, 8x8xf32>
func.func @on_a3(%c: !column, %d: !f32, %r: !row, %a: !f32, %t: !work, %b: !block) {
  // CHECK: pto.trowexpand ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TROWEXPAND(d, c);
  pto.trowexpand ins(%c : !column) outs(%d : !f32)
  // CHECK: pto.tcolexpand ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TCOLEXPAND(d, r);
  pto.tcolexpand ins(%r : !row) outs(%d : !f32)
  // CHECK: pto.trowexpandmul ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TROWEXPANDMUL(d, a, c, t);
  pto.trowexpandmul ins(%a, %c, %t : !f32, !column, !work) outs(%d : !f32)
  // CHECK: pto.trowexpandsub ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TROWEXPANDSUB(d, c, a);
  pto.trowexpandsub ins(%c, %a : !column, !f32) outs(%d : !f32)
  // CHECK: pto.trowexpandmax ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TROWEXPANDMAX(d, a, b);
  pto.trowexpandmax ins(%a, %b : !f32, !block) outs(%d : !f32)
  // CHECK: pto.tcolexpandexpdif ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TCOLEXPANDEXPDIF(d, a, r);
  pto.tcolexpandexpdif ins(%a, %r : !f32, !row) outs(%d : !f32)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
!column = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>
!small = !pto.tile_buf<vec, 1x8xf32>
module attributes {pto.target_arch = "a5"} {
  func.func @on_a5(%a: !f32, %c: !column, %t: !small, %d: !f32) {
    // CHECK: pto.trowexpanddiv ins({{.*}}) outs({{.*}}) {precisionType = #pto<div_precision high_precision>}{{$}}
    // CPP: TROWEXPANDDIV<DivAlgorithm::HIGH_PRECISION>(d, a, c, t);
    pto.trowexpanddiv ins(%a, %c, %t : !f32, !column, !small) outs(%d : !f32) {precisionType = #pto<div_precision high_precision>}
    return
  }
}
