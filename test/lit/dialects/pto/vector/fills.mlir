// RUN: ROUNDTRIP
// RUN: ptopy-opt %s --split-input-file -t cpp | filecheck %s --check-prefix=CPP

!f32 = !pto.tile_buf<vec, 8x16xf32>
!part = !pto.tile_buf<vec, 8x16xf32, valid=4x16>
!padded = !pto.tile_buf<vec, 8x16xf32, pad=1>
!larger = !pto.tile_buf<vec, 16x16xf32, pad=3>
!mat = !pto.tile_buf<mat, 16x16xf16, valid=8x8, blayout=col_major, slayout=row_major, pad=1>
!row_i32 = !pto.tile_buf<vec, 1x16xi32>
!work = !pto.tile_buf<vec, 1x256xf32>
func.func @on_a3(
    %s_f32: f32, %d: !f32, %a: !part, %p: !padded, %l: !larger, %m: !mat, %s_i32: i32, %r: !row_i32,
    %t: !work) {
  // CHECK: pto.texpands ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TEXPANDS(d, s_f32);
  pto.texpands ins(%s_f32 : f32) outs(%d : !f32)
  // CHECK: pto.tfillpad ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TFILLPAD(p, a);
  pto.tfillpad ins(%a : !part) outs(%p : !padded)
  // CHECK: pto.tfillpad ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TFILLPAD<TFillPadMode::InPlace>(p, p);
  pto.tfillpad ins(%p : !padded) outs(%p : !padded)
  // CHECK: pto.tfillpad ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TFILLPAD<TFillPadMode::Expand>(l, a);
  pto.tfillpad ins(%a : !part) outs(%l : !larger)
  // CHECK: pto.tfillpad ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TFILLPAD(m, m);
  pto.tfillpad ins(%m : !mat) outs(%m : !mat)
  // CHECK: pto.tfillpad ins({{.*}}) outs({{.*}}) {padValue = #pto.pad_value<zero>}{{$}}
  // CPP: TFILLPAD<Mat{{.*}}, PadValue::Zero>(m, m);
  pto.tfillpad ins(%m : !mat) outs(%m : !mat) {padValue = #pto.pad_value<zero>}
  // CHECK: pto.tci ins({{.*}}) outs({{.*}}) {descending = true}{{$}}
  // CPP: TCI<VecI32_1x16, int32_t, 1>(r, s_i32);
  pto.tci ins(%s_i32 : i32) outs(%r : !row_i32) {descending = true}
  // CHECK: pto.tci ins({{.*}}) outs({{.*}}) {descending = false}{{$}}
  // CPP: TCI<VecI32_1x16, VecF32_1x256, int32_t, 0>(r, s_i32, t);
  pto.tci ins(%s_i32, %t : i32, !work) outs(%r : !row_i32) {descending = false}
  // CHECK: pto.ttri ins({{.*}} {upperOrLower = 1 : i32}{{.*}}) outs({{.*}}){{$}}
  // CPP: TTRI<VecF32_8x16, 1>(d, s_i32);
  pto.ttri ins(%s_i32 {upperOrLower = 1 : i32} : i32) outs(%d : !f32)
  return
}

// -----

!ui32 = !pto.tile_buf<vec, 8x16xui32>
module attributes {pto.target_arch = "a5"} {
  func.func @on_a5(%s_i32: i32, %s_ui32: ui32, %d: !ui32) {
    // CHECK: pto.trandom ins({{.*}} {rounds = 7 : i32}{{.*}}) outs({{.*}}){{$}}
    // CPP: TRandomKey random_key = {(uint32_t)s_i32, (uint32_t)s_i32};
    // CPP-NEXT: TRandomCounter random_counter = {(uint32_t)s_ui32,
    // CPP-NEXT: TRANDOM<7>(d, random_key, random_counter);
    pto.trandom ins(%s_i32, %s_i32, %s_ui32, %s_ui32, %s_ui32, %s_ui32 {rounds = 7 : i32} : i32, i32, ui32, ui32, ui32, ui32) outs(%d : !ui32)
    return
  }
}
