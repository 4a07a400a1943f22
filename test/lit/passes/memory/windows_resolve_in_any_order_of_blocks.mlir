// RUN: ptopy-opt %s -p pto-resolve-buffer-select | filecheck %s

!t = !pto.tile_buf<vec, 16x16xf32>
!quarter = !pto.tile_buf<vec, 8x8xf32>
!row = !pto.tile_buf<vec, 1x8xf32>

// Rows are 64 bytes apart, as in %tile.
// CHECK:      %[[AT:.*]] = arith.constant 448 : i64
// CHECK-NEXT: pto.alloc_tile addr = %[[AT]]
// CHECK-NEXT: pto.texpands
func.func @source_comes_later(%x: f32) {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %zero = arith.constant 0 : i64
  %tile = pto.alloc_tile addr = %zero : !t
  cf.br ^first
^second:
  %last = pto.subview %window[%c7, %c0] sizes [1, 8] : !quarter -> !row
  pto.texpands ins(%x : f32) outs(%last : !row)
  return
^first:
  %window = pto.subview %tile[%c0, %c0] sizes [8, 8] : !t -> !quarter
  cf.br ^second
}
