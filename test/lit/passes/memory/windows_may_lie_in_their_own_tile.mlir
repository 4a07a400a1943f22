// RUN: ptopy-opt %s -p pto-check-operand-overlap --verify-diagnostics

!whole = !pto.tile_buf<vec, 16x8xf32>
!half = !pto.tile_buf<vec, 8x8xf32>
func.func @halves() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %start = arith.constant 0 : i64
  %middle = arith.constant 256 : i64
  %whole = pto.alloc_tile addr = %start : !whole
  %lower = pto.alloc_tile addr = %middle : !half
  pto.tinsert ins(%lower, %c8, %c0 : !half, index, index) outs(%whole : !whole)
  pto.tinsert ins(%lower, %c0, %c0 : !half, index, index) outs(%whole : !whole)
  // expected-warning @+1 {{to share no byte}}
  pto.tinsert ins(%lower, %c4, %c0 : !half, index, index) outs(%whole : !whole)
  return
}
