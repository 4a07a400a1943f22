// RUN: ptopy-opt %s -p pto-resolve-buffer-select | ptopy-opt | filecheck %s

!row = !pto.tile_buf<vec, 1x512xf32>
!half = !pto.tile_buf<vec, 1x256xf32>
!rows = !pto.tile_buf<vec, 4x512xf32>

// The halves get the shape of their row, and tmp still holds both.
// CHECK-LABEL: @halves_of_a_row
// CHECK: pto.tmrgsort ins({{.*}} : !pto.tile_buf<vec, 1x512xf32, valid=1x256>, !pto.tile_buf<vec, 1x512xf32, valid=1x256>,
func.func @halves_of_a_row(%src: !row, %tmp: !row, %dst: !row, %counts: vector<4xi16>) {
  %c0 = arith.constant 0 : index
  %c256 = arith.constant 256 : index
  %left = pto.subview %src[%c0, %c0] sizes [1, 256] : !row -> !half
  %right = pto.subview %src[%c0, %c256] sizes [1, 256] : !row -> !half
  pto.tmrgsort ins(%left, %right, %tmp {exhausted = false} : !half, !half, !row) outs(%dst, %counts : !row, vector<4xi16>)
  return
}

// The library merges only tiles of one row, and a part of a row needs no stride.
// CHECK-LABEL: @part_of_one_of_several_rows
// CHECK: pto.tmrgsort ins({{.*}} : !pto.tile_buf<vec, 1x256xf32>, i32)
func.func @part_of_one_of_several_rows(%src: !rows, %dst: !half) {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %length = arith.constant 64 : i32
  %part = pto.subview %src[%c1, %c0] sizes [1, 256] : !rows -> !half
  pto.tmrgsort ins(%part, %length : !half, i32) outs(%dst : !half)
  return
}

!corner = !pto.tile_buf<vec, 2x64xf32>
!halves = !pto.tile_buf<vec, 2x64xf16>

// These take a stride for each tile, also from a window that a loop hands on.
// CHECK-LABEL: @unlike_shapes
// CHECK: pto.taxpy ins({{.*}} : !pto.tile_buf<vec, 4x512xf32, valid=2x64>, f32)
// CHECK: pto.tcvt ins({{.*}} : !pto.tile_buf<vec, 4x512xf32, valid=2x64>)
func.func @unlike_shapes(%src: !rows, %sum: !corner, %dst: !halves, %scale: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %corner = pto.subview %src[%c0, %c0] sizes [2, 64] : !rows -> !corner
  pto.taxpy ins(%corner, %scale : !corner, f32) outs(%sum : !corner)
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%each = %corner) -> !corner {
    pto.tcvt ins(%each : !corner) outs(%dst : !halves)
    scf.yield %each : !corner
  }
  return
}
