// RUN: ptopy-opt %s --split-input-file -p pto-resolve-buffer-select --verify-diagnostics | filecheck %s

!wide = !pto.tile_buf<vec, 8x32xf32>
!part = !pto.tile_buf<vec, 8x8xf32>
// CHECK: pto.textract ins({{.*}}8x32xf32, valid=8x8>, index, index) outs(%arg1
// CHECK: pto.tinsert ins(%arg1, {{.*}}) outs({{.*}}8x32xf32, valid=8x8>)
func.func @columns(%wide: !wide, %part: !part, %col: index) {
  %c0 = arith.constant 0 : index
  %window = pto.subview %wide[%c0, %col] sizes [8, 8] : !wide -> !part
  pto.tmov ins(%window : !part) outs(%part : !part)
  pto.tmov ins(%part : !part) outs(%window : !part)
  return
}

// -----

!wide = !pto.tile_buf<vec, 8x32xf32>
!tall = !pto.tile_buf<vec, 32x16xf32>
!part = !pto.tile_buf<vec, 8x8xf32>
func.func @neither_holds_the_other(%wide: !wide, %tall: !tall) {
  %c0 = arith.constant 0 : index
  %from = pto.subview %wide[%c0, %c0] sizes [8, 8] : !wide -> !part
  %to = pto.subview %tall[%c0, %c0] sizes [8, 8] : !tall -> !part
  // expected-error @+1 {{laid out as 8x32 and 32x16, and the library has no instruction for that}}
  pto.tmov ins(%from : !part) outs(%to : !part)
  return
}
