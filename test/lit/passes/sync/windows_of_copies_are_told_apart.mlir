// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s

!whole = !pto.tile_buf<vec, 16x16xf32>
!half = !pto.tile_buf<vec, 8x16xf32>
// CHECK-LABEL: @apart
// CHECK:       pto.tinsert
// CHECK-NEXT:  pto.tinsert
// CHECK-NEXT:  pto.barrier <PIPE_V>
// CHECK-NEXT:  pto.textract
func.func @apart(%a: !half, %b: !half, %c: !half, %whole: !whole) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  pto.tinsert ins(%a, %c0, %c0 : !half, index, index) outs(%whole : !whole)
  pto.tinsert ins(%b, %c8, %c0 : !half, index, index) outs(%whole : !whole)
  pto.textract ins(%whole, %c4, %c0 : !whole, index, index) outs(%c : !half)
  return
}

// CHECK-LABEL: @unknown
// CHECK:       pto.tinsert
// CHECK-NEXT:  pto.barrier <PIPE_V>
func.func @unknown(%a: !half, %b: !half, %whole: !whole, %row: index) {
  %c0 = arith.constant 0 : index
  pto.tinsert ins(%a, %c0, %c0 : !half, index, index) outs(%whole : !whole)
  pto.tinsert ins(%b, %row, %c0 : !half, index, index) outs(%whole : !whole)
  return
}
