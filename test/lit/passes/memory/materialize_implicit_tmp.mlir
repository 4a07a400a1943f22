// RUN: ptopy-opt %s --split-input-file -p pto-materialize-implicit-tmp | filecheck %s

!tile = !pto.tile_buf<vec, 8x16xf32>
!dynamic = !pto.tile_buf<vec, 8x16xf32, valid=?x?>
!column = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>
!block = !pto.tile_buf<vec, 8x8xf32>
!short = !pto.tile_buf<vec, 8x16xi16>
!turned = !pto.tile_buf<vec, 16x16xf32, valid=16x8>

// CHECK-LABEL: @missing
func.func @missing(%a: !tile, %c: !column, %n: !short, %t: !turned) {
  // CHECK-NEXT: %[[TMP:.*]] = pto.alloc_tile : !pto.tile_buf<vec, 8x16xf32>
  // CHECK-NEXT: pto.trowsum ins(%arg0, %[[TMP]] :
  pto.trowsum ins(%a : !tile) outs(%c : !column)
  // CHECK-NEXT: pto.alloc_tile : !pto.tile_buf<vec, 1x2048xf32>
  // CHECK-NEXT: pto.trowexpandmul
  pto.trowexpandmul ins(%a, %c : !tile, !column) outs(%a : !tile)
  // CHECK-NEXT: pto.alloc_tile : !pto.tile_buf<vec, 1x512xi8>
  // CHECK-NEXT: pto.tcvt
  pto.tcvt ins(%a : !tile) outs(%n : !short)
  // The library works on 16 rows at a time, so a copy of the source's type would be too small.
  // CHECK-NEXT: pto.alloc_tile : !pto.tile_buf<vec, 16x16xf32, valid=8x16>
  // CHECK-NEXT: pto.ttrans
  pto.ttrans ins(%a : !tile) outs(%t : !turned)
  return
}

// CHECK-LABEL: @given_or_not_needed
// CHECK-NOT: pto.alloc_tile
func.func @given_or_not_needed(%a: !tile, %tmp: !tile, %c: !column, %b: !block, %n: !short) {
  pto.trowsum ins(%a, %tmp : !tile, !tile) outs(%c : !column)
  pto.trowexpandmul ins(%a, %b : !tile, !block) outs(%a : !tile)
  pto.trowexpandexpdif ins(%a, %c : !tile, !column) outs(%a : !tile)
  pto.tcvt ins(%a {satmode = #pto<saturation_mode ON>} : !tile) outs(%n : !short)
  return
}

// CHECK-LABEL: @dynamic_valid_shape
func.func @dynamic_valid_shape(%a: !dynamic, %d: !dynamic) {
  // CHECK-NEXT: %[[ROWS:.*]], %[[COLS:.*]] = pto.get_validshape %arg0
  // CHECK-NEXT: pto.alloc_tile valid_row = %[[ROWS]] valid_col = %[[COLS]] :
  pto.tpow ins(%a, %a : !dynamic, !dynamic) outs(%d : !dynamic)
  return
}

// -----

!tile = !pto.tile_buf<vec, 8x16xf32>
!column = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>

module attributes {pto.target_arch = "a5"} {
  // CHECK-LABEL: @an_untouched_tile_gets_no_storage
  func.func @an_untouched_tile_gets_no_storage(%a: !tile, %c: !column) {
    // CHECK-NEXT: %[[TMP:.*]] = pto.declare_tile -> !pto.tile_buf<vec, 1x8xf32>
    // CHECK-NEXT: pto.trowmax ins(%arg0, %[[TMP]] :
    pto.trowmax ins(%a : !tile) outs(%c : !column)
    // CHECK-NEXT: pto.trowexpandsub ins(%arg0, %arg1 :
    pto.trowexpandsub ins(%a, %c : !tile, !column) outs(%a : !tile)
    return
  }
}
