// RUN: ptopy-opt %s -p pto-remove-identity-tmov | filecheck %s

!tile = !pto.tile_buf<vec, 16x16xf32>
!half = !pto.tile_buf<vec, 8x16xf32>

// CHECK-LABEL: @same_bytes
// CHECK-NOT: pto.tmov
func.func @same_bytes(%row: index) {
  %c0 = arith.constant 0 : index
  %start = arith.constant 0 : i64
  %tile = pto.alloc_tile addr = %start : !tile
  pto.tmov ins(%tile : !tile) outs(%tile : !tile)
  %unread = pto.alloc_tile addr = %start : !tile
  pto.tmov ins(%tile : !tile) outs(%unread : !tile)
  %one = pto.subview %tile[%row, %c0] sizes [8, 16] : !tile -> !half
  %other = pto.subview %tile[%row, %c0] sizes [8, 16] : !tile -> !half
  pto.tmov ins(%one : !half) outs(%other : !half)
  return
}

// CHECK-LABEL: @other_bytes
// CHECK-COUNT-2: pto.tmov
func.func @other_bytes(%tile: !tile, %row: index) {
  %c0 = arith.constant 0 : index
  %one = pto.subview %tile[%row, %c0] sizes [8, 16] : !tile -> !half
  %other = pto.subview %tile[%c0, %c0] sizes [8, 16] : !tile -> !half
  pto.tmov ins(%one : !half) outs(%other : !half)
  %a = pto.alloc_tile : !tile
  %b = pto.alloc_tile : !tile
  pto.tmov ins(%a : !tile) outs(%b : !tile)
  return
}

// CHECK-LABEL: @moved_handle
// CHECK: pto.tmov
func.func @moved_handle(%elsewhere: i64) {
  %start = arith.constant 0 : i64
  %tile = pto.alloc_tile addr = %start : !tile
  %copy = pto.alloc_tile addr = %start : !tile
  %moved = pto.tassign %tile, %elsewhere : !tile -> !tile
  pto.tmov ins(%tile : !tile) outs(%copy : !tile)
  return
}
// EXAMPLE: pto-remove-identity-tmov
