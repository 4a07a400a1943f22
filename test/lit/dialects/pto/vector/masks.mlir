// RUN: ROUNDTRIP
// RUN: ptopy-opt %s --split-input-file -t cpp | filecheck %s --check-prefix=CPP

!f32 = !pto.tile_buf<vec, 8x16xf32>
!mask = !pto.tile_buf<vec, 8x32xui8>
!small = !pto.tile_buf<vec, 1x8xf32>
func.func @on_a3(%a: !f32, %b: !f32, %m: !mask, %s_f32: f32, %t: !small, %d: !f32) {
  // CHECK: pto.tcmp ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TCMP(m, a, b, CmpMode::EQ);
  pto.tcmp ins(%a, %b : !f32, !f32) outs(%m : !mask)
  // CHECK: pto.tcmps ins({{.*}} {cmpMode = #pto<cmp le>}{{.*}}) outs({{.*}}){{$}}
  // CPP: TCMPS(m, a, s_f32, CmpMode::LE);
  pto.tcmps ins(%a, %s_f32 {cmpMode = #pto<cmp le>} : !f32, f32) outs(%m : !mask)
  // CHECK: pto.tsel ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TSEL(d, m, a, b, t);
  pto.tsel ins(%m, %a, %b, %t : !mask, !f32, !f32, !small) outs(%d : !f32)
  // CHECK: pto.tsels ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TSELS(d, m, a, t, s_f32);
  pto.tsels ins(%m, %a, %t, %s_f32 : !mask, !f32, !small, f32) outs(%d : !f32)
  return
}
