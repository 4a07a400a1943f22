// RUN: ROUNDTRIP
// RUN: ptopy-opt %s --split-input-file -t cpp | filecheck %s --check-prefix=CPP

!f32 = !pto.tile_buf<vec, 8x16xf32>
!column = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>
!places = !pto.tile_buf<vec, 8x1xi32, blayout=col_major>
!row = !pto.tile_buf<vec, 1x16xf32>
func.func @on_a3(%a: !f32, %t: !f32, %c: !column, %p: !places, %r: !row) {
  // CHECK: pto.trowsum ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TROWSUM(c, a, t);
  pto.trowsum ins(%a, %t : !f32, !f32) outs(%c : !column)
  // CHECK: pto.trowargmin ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TROWARGMIN(p, a, t);
  pto.trowargmin ins(%a, %t : !f32, !f32) outs(%p : !places)
  // CHECK: pto.tcolmax ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TCOLMAX(r, a);
  pto.tcolmax ins(%a : !f32) outs(%r : !row)
  // CHECK: pto.tcolsum ins({{.*}}) outs({{.*}}){{$}}
  // CPP: TCOLSUM(r, a);
  pto.tcolsum ins(%a : !f32) outs(%r : !row)
  // CHECK: pto.tcolsum ins({{.*}} {isBinary = true}{{.*}}) outs({{.*}}){{$}}
  // CPP: TCOLSUM(r, a, t, true);
  pto.tcolsum ins(%a, %t {isBinary = true} : !f32, !f32) outs(%r : !row)
  // CHECK: pto.tcolsum ins({{.*}} {isBinary = false}{{.*}}) outs({{.*}}){{$}}
  // CPP: TCOLSUM(r, a, t, false);
  pto.tcolsum ins(%a, %t : !f32, !f32) outs(%r : !row)
  return
}

// -----

!idle = !pto.tile_buf<vec, 8x16xf32, valid=0x0>
!small = !pto.tile_buf<vec, 1x8xf32>
!idle_column = !pto.tile_buf<vec, 8x1xf32, valid=0x0, blayout=col_major>
!f32 = !pto.tile_buf<vec, 8x16xf32>
!row_i32 = !pto.tile_buf<vec, 1x16xi32>
module attributes {pto.target_arch = "a5"} {
  func.func @on_a5(%i: !idle, %t: !small, %c: !idle_column, %a: !f32, %r: !row_i32) {
    // CHECK: pto.trowmax ins({{.*}}) outs({{.*}}){{$}}
    // CPP: TROWMAX(c, i, t);
    pto.trowmax ins(%i, %t : !idle, !small) outs(%c : !idle_column)
    // CHECK: pto.tcolargmax ins({{.*}}) outs({{.*}}){{$}}
    // CPP: TCOLARGMAX(r, a, t);
    pto.tcolargmax ins(%a, %t : !f32, !small) outs(%r : !row_i32)
    return
  }
}
