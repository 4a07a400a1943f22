// RUN: ptopy-opt %s -p pto-resolve-buffer-select | filecheck %s

!whole = !pto.tile_buf<vec, 16x32xf32>
!band = !pto.tile_buf<vec, 4x32xf32>
!corner = !pto.tile_buf<vec, 8x16xf32>

// A window as wide as its source keeps its own shape. A narrower one takes the source's, for the strides.
// CHECK-LABEL: func.func @constant_offsets(
// CHECK: %[[BAND:.*]] = arith.constant 2048 : i64
// CHECK: pto.alloc_tile addr = %[[BAND]] {pto.view_semantics = "subview"} : !pto.tile_buf<vec, 4x32xf32>
// CHECK: %[[CORNER:.*]] = arith.constant 2080 : i64
// CHECK: pto.alloc_tile addr = %[[CORNER]] {{.*}} : !pto.tile_buf<vec, 16x32xf32, valid=8x16>
// CHECK: %[[INNER:.*]] = arith.constant 2368 : i64
// CHECK: pto.alloc_tile addr = %[[INNER]] {{.*}} : !pto.tile_buf<vec, 16x32xf32, valid=2x8>
func.func @constant_offsets() {
  %at = arith.constant 1024 : i64
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %t = pto.alloc_tile addr = %at : !whole
  %band = pto.subview %t[%c8, %c0] sizes [4, 32] : !whole -> !band
  %corner = pto.subview %t[%c8, %c8] sizes [8, 16] : !whole -> !corner
  %inner = pto.subview %corner[%c2, %c8] sizes [2, 8] : !corner -> !pto.tile_buf<vec, 2x8xf32>
  return
}

!nz = !pto.tile_buf<mat, 32x64xf16, blayout=col_major, slayout=row_major>
// CHECK-LABEL: func.func @boxes(
// CHECK: arith.constant 1536 : i64
// CHECK-NEXT: pto.alloc_tile {{.*}} : !pto.tile_buf<mat, 32x64xf16, valid=16x16,
func.func @boxes() {
  %at = arith.constant 0 : i64
  %c16 = arith.constant 16 : index
  %t = pto.alloc_tile addr = %at : !nz
  %box = pto.subview %t[%c16, %c16] sizes [16, 16] : !nz -> !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
  return
}

// CHECK-LABEL: func.func @a_moved_tile_is_asked_for_its_address(
// CHECK: %[[T:.*]] = pto.alloc_tile
// CHECK: %[[ROW:.*]] = arith.index_cast %arg2 : index to i64
// CHECK: %[[OFFSET:.*]] = arith.muli %[[ROW]], %c128_i64 : i64
// CHECK: %[[POINTER:.*]] = pto.tile_buf_addr %[[T]]
// CHECK: %[[BASE:.*]] = pto.ptrtoint %[[POINTER]]
// CHECK: %[[AT:.*]] = arith.addi %[[BASE]], %[[OFFSET]] : i64
// CHECK: pto.alloc_tile addr = %[[AT]] valid_row = %arg2 {{.*}} : !pto.tile_buf<vec, 4x32xf32, valid=?x32>
func.func @a_moved_tile_is_asked_for_its_address(%first: i64, %second: i64, %n: index) {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %t = pto.alloc_tile addr = %first : !whole
  %moved = pto.tassign %t, %second : !whole -> !whole
  %band = pto.subview %t[%n, %c0] sizes [4, 32] valid [%n, %c32] : !whole -> !pto.tile_buf<vec, 4x32xf32, valid=?x32>
  return
}

// CHECK-LABEL: func.func @strides_survive_being_handed_on(
// CHECK: arith.select {{.*}} : !pto.tile_buf<vec, 16x32xf32, valid=8x16>
// CHECK: scf.if {{.*}} -> (!pto.tile_buf<vec, 16x32xf32, valid=8x16>)
// CHECK: scf.for {{.*}} -> (!pto.tile_buf<vec, 16x32xf32, valid=8x16>)
// CHECK: pto.bitcast {{.*}} -> !pto.tile_buf<vec, 16x32xi32, valid=8x16>
// CHECK: pto.treshape {{.*}} -> !pto.tile_buf<vec, 32x16xf32, valid=16x8, blayout=col_major>
func.func @strides_survive_being_handed_on(%t: !whole, %n: index, %c: i1) {
  %a = pto.subview %t[%n, %n] sizes [8, 16] : !whole -> !corner
  %picked = arith.select %c, %a, %a : !corner
  %either = scf.if %c -> (!corner) {
    scf.yield %a : !corner
  } else {
    scf.yield %picked : !corner
  }
  %last = scf.for %i = %n to %n step %n iter_args(%carried = %either) -> (!corner) {
    scf.yield %a : !corner
  }
  %bits = pto.bitcast %last : !corner -> !pto.tile_buf<vec, 8x16xi32>
  %turned = pto.treshape %last : !corner -> !pto.tile_buf<vec, 16x8xf32, blayout=col_major>
  return
}

// CHECK-LABEL: func.func @part_of_one_row_needs_no_strides(
// CHECK: pto.alloc_tile {{.*}} : !pto.tile_buf<vec, 1x16xf32>
func.func @part_of_one_row_needs_no_strides(%t: !whole, %n: index) -> !pto.tile_buf<vec, 1x16xf32> {
  %row = pto.subview %t[%n, %n] sizes [1, 16] : !whole -> !pto.tile_buf<vec, 1x16xf32>
  return %row : !pto.tile_buf<vec, 1x16xf32>
}
