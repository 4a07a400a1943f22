// RUN: ROUNDTRIP

!tile = !pto.tile_buf<vec, 8x16xf32, valid=?x?>
// CHECK-LABEL: func.func @handles(
// CHECK: %[[T:.*]] = pto.alloc_tile addr = %arg0 valid_row = %arg1 valid_col = %arg1 : !pto.tile_buf<vec, 8x16xf32, valid=?x?>
// CHECK: %[[M:.*]] = pto.tassign %[[T]], %arg0 : !pto.tile_buf<vec, 8x16xf32, valid=?x?> -> !pto.tile_buf<vec, 8x16xf32, valid=?x?>
// CHECK: %[[R:.*]] = pto.tile_valid_rows %[[M]] : !pto.tile_buf<vec, 8x16xf32, valid=?x?> -> index
// CHECK: %[[C:.*]] = pto.tile_valid_cols %[[M]] : !pto.tile_buf<vec, 8x16xf32, valid=?x?> -> index
// CHECK: pto.set_validshape %[[T]], %[[C]], %[[R]] :
// CHECK: pto.tile_buf_addr %[[T]] : !pto.tile_buf<vec, 8x16xf32, valid=?x?> -> !pto.ptr<f32, ub>
// CHECK: pto.bitcast %[[T]] : !pto.tile_buf<vec, 8x16xf32, valid=?x?> -> !pto.tile_buf<vec, 8x16xi32, valid=?x?>
// CHECK: pto.subview %[[T]][%arg1, %arg1] sizes [4, 8] valid [%[[R]], %[[C]]] : {{.*}} -> !pto.tile_buf<vec, 4x8xf32, valid=?x?>
func.func @handles(%at: i64, %n: index) {
  %t = pto.alloc_tile addr = %at valid_row = %n valid_col = %n : !tile
  %m = pto.tassign %t, %at : !tile -> !tile
  %r = pto.tile_valid_rows %m : !tile -> index
  %c = pto.tile_valid_cols %m : !tile -> index
  pto.set_validshape %t, %c, %r : !tile
  %p = pto.tile_buf_addr %t : !tile -> !pto.ptr<f32, ub>
  %b = pto.bitcast %t : !tile -> !pto.tile_buf<vec, 8x16xi32, valid=?x?>
  %s = pto.subview %t[%n, %n] sizes [4, 8] valid [%r, %c] : !tile -> !pto.tile_buf<vec, 4x8xf32, valid=?x?>
  return
}

// -----

// CHECK-LABEL: func.func @every_spelling_of_a_multi_buffer(
// CHECK-COUNT-3: pto.alloc_multi_tile : !pto.multi_tile_buf<!pto.tile_buf<mat, 16x16xf16>, count=3>
// CHECK: pto.multi_tile_get %{{.*}}[%arg0] : !pto.multi_tile_buf<!pto.tile_buf<mat, 16x16xf16>, count=3> -> !pto.tile_buf<mat, 16x16xf16>
func.func @every_spelling_of_a_multi_buffer(%k: index) {
  %a = pto.alloc_multi_tile : !pto.multi_tile_buf<mat, 16x16xf16, count=3>
  %b = pto.alloc_multi_tile : !pto.multi_tile_buf<loc=mat, dtype=f16, rows=16, cols=16, count=3>
  %c = pto.alloc_multi_tile : !pto.multi_tile_buf<!pto.tile_buf<mat, 16x16xf16>, count=3>
  %s = pto.multi_tile_get %c[%k] : !pto.multi_tile_buf<mat, 16x16xf16, count=3> -> !pto.tile_buf<mat, 16x16xf16>
  return
}
