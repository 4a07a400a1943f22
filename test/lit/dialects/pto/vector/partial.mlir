// RUN: ROUNDTRIP
// RUN: ptopy-opt %s --split-input-file -t cpp | filecheck %s --check-prefix=CPP

!f32 = !pto.tile_buf<vec, 8x16xf32>
!part = !pto.tile_buf<vec, 8x16xf32, valid=4x16>
!i32 = !pto.tile_buf<vec, 8x16xi32>
func.func @on_a3(%a: !f32, %p: !part, %d: !f32, %b: !f32, %i: !i32, %j: !i32, %k: !i32) {
  // CHECK: pto.tpartadd ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TPARTADD(d, a, p);
  pto.tpartadd ins(%a, %p : !f32, !part) outs(%d : !f32)
  // CHECK: pto.tpartargmax ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TPARTARGMAX(d, a, b, k, i, j);
  pto.tpartargmax ins(%a, %b, %i, %j : !f32, !f32, !i32, !i32) outs(%d, %k : !f32, !i32)
  return
}

// -----

!part = !pto.tile_buf<vec, 8x16xf32, valid=4x16>
!narrow = !pto.tile_buf<vec, 8x16xf32, valid=8x4>
!f32 = !pto.tile_buf<vec, 8x16xf32>
module attributes {pto.target_arch = "a5"} {
  func.func @on_a5(%p: !part, %n: !narrow, %d: !f32) {
    // CHECK: pto.tpartmin ins({{.*}}) outs({{.*}}){{$}}
    // CPP: TPARTMIN(d, p, n);
    pto.tpartmin ins(%p, %n : !part, !narrow) outs(%d : !f32)
    return
  }
}
