// RUN: ROUNDTRIP
// RUN: ptopy-opt %s --split-input-file -t cpp | filecheck %s --check-prefix=CPP

!f32 = !pto.tile_buf<vec, 8x16xf32>
!signs = !pto.tile_buf<vec, 9x32xui8, valid=8x2>
!f16 = !pto.tile_buf<vec, 8x16xf16>
func.func @on_a3(
    %a: !f32, %s_f32: f32, %d: !f32, %b: !f32, %t: !signs, %h: !f16, %s_f16: f16, %c: !f32) {
  // CHECK: pto.tlrelu ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TLRELU(d, a, s_f32);
  pto.tlrelu ins(%a, %s_f32 : !f32, f32) outs(%d : !f32)
  // CHECK: pto.tprelu ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TPRELU(d, a, b, t);
  pto.tprelu ins(%a, %b, %t : !f32, !f32, !signs) outs(%d : !f32)
  // CHECK: pto.taxpy ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TAXPY(d, h, s_f16);
  pto.taxpy ins(%h, %s_f16 : !f16, f16) outs(%d : !f32)
  // CHECK: pto.taddrelu ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TADD(d, a, b);
  // CPP-NEXT: pipe_barrier(PIPE_V);
  // CPP-NEXT: TRELU(d, d);
  pto.taddrelu ins(%a, %b : !f32, !f32) outs(%d : !f32)
  // CHECK: pto.tsubc ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TSUB(d, a, b);
  // CPP-NEXT: pipe_barrier(PIPE_V);
  // CPP-NEXT: TADD(d, d, c);
  pto.tsubc ins(%a, %b, %c : !f32, !f32, !f32) outs(%d : !f32)
  return
}

// -----

!f32 = !pto.tile_buf<vec, 8x16xf32>
module attributes {pto.target_arch = "a5"} {
  func.func @on_a5(%a: !f32, %s_f32: f32, %b: !f32) {
    // CHECK: pto.taddsc ins({{.*}}) outs({{.*}}){{$}}
    // CPP: TADDS(a, a, s_f32);
    // CPP-NEXT: TADD(a, a, b);
    pto.taddsc ins(%a, %s_f32, %b : !f32, f32, !f32) outs(%a : !f32)
    return
  }
}
