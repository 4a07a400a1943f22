// RUN: ptopy-opt %s -p pto-materialize-implicit-tmp | filecheck %s

!row = !pto.tile_buf<vec, 1x16xf32>
!ints = !pto.tile_buf<vec, 1x16xi32>

// CHECK-LABEL: func.func @short_rows(
func.func @short_rows(%a: !row, %b: !row, %c: !row, %i: !ints, %j: !ints, %start: i32) {
  // A row and then a whole repeat.
  // CHECK-NEXT: pto.alloc_tile : !pto.tile_buf<vec, 2x40xf32>
  // CHECK-NEXT: pto.trem
  pto.trem ins(%a, %b : !row, !row) outs(%c : !row)
  // CHECK-NEXT: pto.alloc_tile : !pto.tile_buf<vec, 3x16xf32, valid=1x16>
  // CHECK-NEXT: pto.tcolargmin
  pto.tcolargmin ins(%a : !row) outs(%i : !ints)
  // CHECK-NEXT: pto.tci ins(%{{\w+}} : i32)
  pto.tci ins(%start : i32) outs(%i : !ints)
  // The call wants an argument, which needs no storage.
  // CHECK-NEXT: pto.declare_tile
  // CHECK-NEXT: pto.tpow
  pto.tpow ins(%i, %i : !ints, !ints) outs(%j : !ints)
  return
}

!long = !pto.tile_buf<vec, 16x2048xf32, valid=16x8>
!flat = !pto.tile_buf<vec, 8x16xf32>
!square = !pto.tile_buf<vec, 8x8xf32>

// A transpose goes through its scratch whenever the strides allow, and a window has those of its source.
// CHECK-LABEL: func.func @transposes(
func.func @transposes(%long: !long, %flat: !flat, %square: !square) {
  // CHECK-NEXT: pto.alloc_tile
  // CHECK-NEXT: pto.ttrans
  pto.ttrans ins(%long : !long) outs(%flat : !flat)
  %c0 = arith.constant 0 : index
  %window = pto.subview %flat[%c0, %c0] sizes [8, 8] : !flat -> !square
  // CHECK:      pto.alloc_tile : !pto.tile_buf<vec, 16x8xf32, valid=8x8>
  // CHECK-NEXT: pto.ttrans
  pto.ttrans ins(%square : !square) outs(%window : !square)
  return
}
