// RUN: ptopy-opt %s --split-input-file -p pto-a5-normalize-tmov | filecheck %s

!fixed = !pto.tile_buf<vec, 16x2xf32, valid=12x2, blayout=col_major>
!dynamic = !pto.tile_buf<vec, 16x2xf32, valid=?x2, blayout=col_major>
module attributes {pto.target_arch = "a5"} {
  // CHECK-LABEL: @transposed
  // CHECK-NEXT: %[[SRC:.*]] = pto.treshape %arg0 {{.*}} -> !pto.tile_buf<vec, 2x16xf32, valid=2x12>
  // CHECK-NEXT: %[[DST:.*]] = pto.treshape %arg1 {{.*}} -> !pto.tile_buf<vec, 2x16xf32, valid=?x?>
  // CHECK-NEXT: %valid_row, %valid_col = pto.get_validshape %arg1
  // CHECK-NEXT: pto.set_validshape %[[DST]], %valid_col, %valid_row
  // CHECK-NEXT: pto.tmov ins(%[[SRC]] : {{.*}}) outs(%[[DST]] :
  func.func @transposed(%src: !fixed, %dst: !dynamic) {
    pto.tmov ins(%src : !fixed) outs(%dst : !dynamic)
    return
  }
}
// EXAMPLE: pto-a5-normalize-tmov

// -----

// CHECK-LABEL: @a3_is_left_alone
// CHECK-NEXT: pto.tmov ins(%arg0
!column = !pto.tile_buf<vec, 16x1xf32, blayout=col_major>
func.func @a3_is_left_alone(%src: !column, %dst: !column) {
  pto.tmov ins(%src : !column) outs(%dst : !column)
  return
}
