// RUN: ptopy-opt %s --split-input-file --verify-diagnostics -p pto-check-operand-overlap

!bytes = !pto.tile_buf<vec, 16x32xui8>
!table = !pto.tile_buf<vec, 1x96xui8, valid=1x32>
!boxes = !pto.tile_buf<vec, 16x32xui8, slayout=row_major>
module attributes {pto.target_arch = "a5"} {
  func.func @packing_is_refused(%table: !table) {
    %low = arith.constant 1024 : i64
    %high = arith.constant 1504 : i64
    %from = pto.alloc_tile addr = %low : !bytes
    %to = pto.alloc_tile addr = %high : !boxes
    // expected-error @+1 {{expects src and dst to share no byte}}
    pto.tmov ins(%from : !bytes, %table : !table) outs(%to : !boxes)
    return
  }
}
// EXAMPLE: pto-check-operand-overlap

// -----

!whole = !pto.tile_buf<vec, 8x32xf32>
!part = !pto.tile_buf<vec, 8x16xf32>
func.func @windows_are_compared_row_by_row(%t: !whole) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %left = pto.subview %t[%c0, %c0] sizes [8, 16] : !whole -> !part
  %middle = pto.subview %t[%c0, %c8] sizes [8, 16] : !whole -> !part
  %right = pto.subview %t[%c0, %c16] sizes [8, 16] : !whole -> !part
  pto.trecip ins(%left : !part) outs(%right : !part)
  // expected-warning @+1 {{expects src and dst to share no byte}}
  pto.trecip ins(%left : !part) outs(%middle : !part)
  return
}

// -----

func.func @one_address_for_both_is_a_choice() {
  %at = arith.constant 0 : i64
  %wide = pto.alloc_tile addr = %at : !pto.tile_buf<vec, 8x16xf32>
  %narrow = pto.alloc_tile addr = %at : !pto.tile_buf<vec, 8x16xf16>
  pto.tcvt ins(%wide : !pto.tile_buf<vec, 8x16xf32>) outs(%narrow : !pto.tile_buf<vec, 8x16xf16>)
  return
}

// -----

!l = !pto.tile_buf<left, 16x16xf16, slayout=row_major>
!r = !pto.tile_buf<right, 16x16xf16, slayout=col_major>
!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
func.func @accumulator_elsewhere(%l: !l, %r: !r) {
  %low = arith.constant 0 : i64
  %high = arith.constant 1024 : i64
  %from = pto.alloc_tile addr = %low : !acc
  %to = pto.alloc_tile addr = %high : !acc
  // expected-warning @+1 {{expects acc_in and dst at one address}}
  pto.tmatmul.acc ins(%from, %l, %r : !acc, !l, !r) outs(%to : !acc)
  return
}
