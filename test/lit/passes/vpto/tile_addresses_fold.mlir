// RUN: ptopy-opt %s -p pto-fold-tile-buf-intrinsics | filecheck %s

!p = !pto.ptr<f32, ub>
!t = !pto.tile_buf<vec, 8x64xf32, valid=?x?>

module attributes {pto.target_arch = "a5"} {
  // CHECK-LABEL: @placed
  // CHECK: %[[P:.*]] = pto.castptr %arg0 : i64 -> !pto.ptr<f32, ub>
  // CHECK: return %[[P]], %arg2
  func.func @placed(%address: i64, %rows: index, %cols: index) -> (!p, index) {
    %tile = pto.alloc_tile addr = %address valid_row = %rows valid_col = %cols : !t
    %p = pto.tile_buf_addr %tile : !t -> !p
    %n = pto.tile_valid_cols %tile : !t -> index
    return %p, %n : !p, index
  }

  // CHECK-LABEL: @resized
  // CHECK: pto.tile_valid_cols
  func.func @resized(%address: i64, %rows: index, %cols: index) -> index {
    %tile = pto.alloc_tile addr = %address valid_row = %rows valid_col = %cols : !t
    pto.set_validshape %tile, %rows, %rows : !t
    %n = pto.tile_valid_cols %tile : !t -> index
    return %n : index
  }
}
// EXAMPLE: pto-fold-tile-buf-intrinsics
