// RUN: ptopy-opt %s -p pto-remove-dead-tile-ops,pto-schedule --compare-each 2>/dev/null | filecheck %s

!t = !pto.tile_buf<vec, 16x64xf32>
!column = !pto.tile_buf<vec, 16x1xf32, blayout=col_major>
!sized = !pto.tile_buf<vec, 16x64xf32, valid=?x?>
!w = !pto.partition_tensor_view<16x64xf32>
!half = !pto.partition_tensor_view<8x64xf32>

// The fill could run while the load does, but the library spreads the column over its bytes.
// CHECK-LABEL: @library_scratch
// CHECK: pto.trowexpandsub
// CHECK: pto.texpands
func.func @library_scratch(%in: !w, %out: !w, %by: f32) {
  %low = arith.constant 0 : i64
  %middle = arith.constant 4096 : i64
  %high = arith.constant 8192 : i64
  %top = arith.constant 188416 : i64
  %x = pto.alloc_tile addr = %low : !t
  %tmp = pto.alloc_tile addr = %middle : !t
  %most = pto.alloc_tile addr = %high : !column
  %y = pto.alloc_tile addr = %top : !t
  pto.tload ins(%in : !w) outs(%x : !t)
  pto.trowmax ins(%x, %tmp : !t, !t) outs(%most : !column)
  pto.trowexpandsub ins(%x, %most : !t, !column) outs(%x : !t)
  pto.texpands ins(%by : f32) outs(%y : !t)
  pto.tneg ins(%y : !t) outs(%y : !t)
  pto.tadd ins(%x, %y : !t, !t) outs(%x : !t)
  pto.tstore ins(%x : !t) outs(%out : !w)
  return
}

// A select copies the valid shape that its operand has at that moment.
// CHECK-LABEL: @selected_after_resizing
// CHECK: pto.set_validshape
// CHECK: arith.select
func.func @selected_after_resizing(%a: !w, %b: !w, %c: !w, %out: !half, %p: i1) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %low = arith.constant 0 : i64
  %high = arith.constant 4096 : i64
  %x = pto.alloc_tile addr = %low valid_row = %c16 valid_col = %c64 : !sized
  %y = pto.alloc_tile addr = %high : !t
  pto.tload ins(%a : !w) outs(%x : !sized)
  %first = pto.tgetval ins(%x, %c0 : !sized, index) outs : f32
  pto.set_validshape %x, %c8, %c64 : !sized
  %either = arith.select %p, %x, %x : !sized
  pto.tneg ins(%either : !sized) outs(%either : !sized)
  pto.tstore ins(%either : !sized) outs(%out : !half)
  pto.tload ins(%b : !w) outs(%y : !t)
  pto.tmuls ins(%y, %first : !t, f32) outs(%y : !t)
  pto.tstore ins(%y : !t) outs(%c : !w)
  return
}

// A front end looks for the instruction after its comment, so that one neither goes nor moves.
// CHECK-LABEL: @marked
// CHECK: emitc.verbatim
// CHECK-NEXT: pto.tload ins(%arg0 :
func.func @marked(%a: !w, %b: !w, %out: !w) {
  %low = arith.constant 0 : i64
  %x = pto.alloc_tile addr = %low : !t
  emitc.verbatim "// the load of a"
  pto.tload ins(%a : !w) outs(%x : !t)
  pto.tload ins(%b : !w) outs(%x : !t)
  pto.tstore ins(%x : !t) outs(%out : !w)
  return
}
