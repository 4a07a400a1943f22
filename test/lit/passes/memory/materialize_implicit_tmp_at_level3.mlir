// RUN: ptopy-opt %s --pto-level=level3 -p pto-materialize-implicit-tmp | filecheck %s

!tile = !pto.tile_buf<vec, 8x16xf32>
!column = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>

// CHECK-LABEL: @marked_for_the_planner
func.func @marked_for_the_planner(%a: !tile, %c: !column) {
  // CHECK-NEXT: pto.alloc_tile {pto.implicit_scratch} : !pto.tile_buf<vec, 8x16xf32>
  // CHECK-NEXT: pto.trowsum
  pto.trowsum ins(%a : !tile) outs(%c : !column)
  // The library has a place of its own for this one.
  // CHECK-NEXT: pto.trowexpandmul ins(%arg0, %arg1 :
  pto.trowexpandmul ins(%a, %c : !tile, !column) outs(%a : !tile)
  return
}

// CHECK-LABEL: @a_tile_lies_in_the_place_of_the_library
func.func @a_tile_lies_in_the_place_of_the_library(%c: !column) {
  %end = arith.constant 188416 : i64
  %a = pto.alloc_tile addr = %end : !tile
  // CHECK:      %[[TMP:.*]] = pto.alloc_tile {pto.implicit_scratch}
  // CHECK-NEXT: pto.trowexpandmul ins(%0, %arg0, %[[TMP]] :
  pto.trowexpandmul ins(%a, %c : !tile, !column) outs(%a : !tile)
  return
}

// CHECK-LABEL: @slots_lie_in_the_place_of_the_library
func.func @slots_lie_in_the_place_of_the_library(%a: !tile, %c: !column) {
  %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 184320} -> i32
  // CHECK: pto.alloc_tile {pto.implicit_scratch}
  pto.trowexpandmul ins(%a, %c : !tile, !column) outs(%a : !tile)
  return
}
