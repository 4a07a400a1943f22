// RUN: ptopy-opt %s -t cpp | filecheck %s

!tile = !pto.tile_buf<vec, 8x16xf32, valid=?x?>
!bits = !pto.tile_buf<vec, 8x16xi32, valid=?x?>

// The pointer is read where it stands, so a later binding does not move it.
// CHECK-LABEL: void pointer_keeps_the_old_address(
// CHECK-NEXT: VecF32_8x16_Dyn t(n, n);
// CHECK-NEXT: TASSIGN(t, first);
// CHECK-NEXT: __ubuf__ float* p = t.data();
// CHECK-NEXT: TASSIGN(t, second);
// CHECK-NEXT: p[n] = x;
// CHECK-NEXT: TABS(t, t);
func.func @pointer_keeps_the_old_address(%first: i64, %second: i64, %n: index, %x: f32) {
  %t = pto.alloc_tile addr = %first valid_row = %n valid_col = %n : !tile
  %p = pto.tile_buf_addr %t : !tile -> !pto.ptr<f32, ub>
  %moved = pto.tassign %t, %second : !tile -> !tile
  pto.store_scalar %x, %p[%n] : !pto.ptr<f32, ub>, f32
  pto.tabs ins(%moved : !tile) outs(%t : !tile)
  return
}

// CHECK-LABEL: int64_t bitcast_keeps_the_valid_shape(
// CHECK-NEXT: VecI32_8x16_Dyn bits(t.GetValidRow(), t.GetValidCol());
// CHECK-NEXT: TASSIGN(bits, (uint64_t)t.data());
// CHECK-NEXT: int64_t cols = bits.GetValidCol();
func.func @bitcast_keeps_the_valid_shape(%t: !tile) -> index {
  %bits = pto.bitcast %t : !tile -> !bits
  %cols = pto.tile_valid_cols %bits : !bits -> index
  return %cols : index
}

!window = !pto.partition_tensor_view<8x16xf32>
// CHECK-LABEL: void a_view_can_be_bound(
// CHECK-NEXT: TASSIGN(view, (__gm__ float*)at);
// CHECK-NEXT: TLOAD(t, view);
func.func @a_view_can_be_bound(%view: !window, %at: i64, %t: !tile) {
  %moved = pto.tassign %view, %at : !window -> !window
  pto.tload ins(%moved : !window) outs(%t : !tile)
  return
}
