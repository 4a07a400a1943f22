// RUN: ROUNDTRIP
// RUN: ptopy-opt %s --split-input-file -t cpp | filecheck %s --check-prefix=CPP

!f32 = !pto.tile_buf<vec, 8x16xf32>
!wide = !pto.tile_buf<vec, 8x32xf32>
!i32 = !pto.tile_buf<vec, 8x16xi32>
!tall = !pto.tile_buf<vec, 16x8xf32>
func.func @on_a3(
    %a: !f32, %b: !f32, %w: !wide, %i: !i32, %j: !i32, %t: !tall, %s_index: index, %s_f32: f32) {
  // CHECK: pto.tconcat ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TCONCAT(w, a, b);
  pto.tconcat ins(%a, %b : !f32, !f32) outs(%w : !wide)
  // CHECK: pto.tconcatidx ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TCONCAT(w, a, b, i, j);
  pto.tconcatidx ins(%a, %b, %i, %j : !f32, !f32, !i32, !i32) outs(%w : !wide)
  // CHECK: pto.ttrans ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TTRANS(t, a, b);
  pto.ttrans ins(%a, %b : !f32, !f32) outs(%t : !tall)
  // CHECK: pto.tsetval ins({{.*}}) outs({{.*}}){{$}}
  // CPP: a.SetValue(s_index, s_f32);
  pto.tsetval ins(%s_index, %s_f32 : index, f32) outs(%a : !f32)
  // CHECK: %0 = pto.tgetval ins({{.*}}, index) outs : f32
  // CPP: float v = a.GetValue(s_index);
  %v = pto.tgetval ins(%a, %s_index : !f32, index) outs : f32
  // CHECK: pto.tsetval
  // CPP: b.SetValue(s_index, v);
  pto.tsetval ins(%s_index, %v : index, f32) outs(%b : !f32)
  return
}
