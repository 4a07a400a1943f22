// RUN: ptopy-opt %s --split-input-file --verify-diagnostics -p pto-resolve-buffer-select

!whole = !pto.tile_buf<vec, 16x32xf32>
!corner = !pto.tile_buf<vec, 8x16xf32>
func.func private @callee(!corner)
func.func @passed_to_a_call(%t: !whole, %n: index) {
  %s = pto.subview %t[%n, %n] sizes [8, 16] : !whole -> !corner
  // expected-error @+1 {{would lose the strides of a subview}}
  func.call @callee(%s) : (!corner) -> ()
  return
}

// -----

!whole = !pto.tile_buf<vec, 16x32xf32>
!corner = !pto.tile_buf<vec, 8x16xf32>
func.func @flattened(%t: !whole, %n: index) {
  %s = pto.subview %t[%n, %n] sizes [8, 16] : !whole -> !corner
  // expected-error @+1 {{would lose the strides of a subview}}
  %flat = pto.treshape %s : !corner -> !pto.tile_buf<vec, 1x128xf32>
  return
}

// -----

!whole = !pto.tile_buf<vec, 16x32xf32>
!corner = !pto.tile_buf<vec, 8x16xf32>
func.func @mixed_with_a_dense_tile(%t: !whole, %dense: !corner, %n: index) {
  %last = scf.for %i = %n to %n step %n iter_args(%carried = %dense) -> (!corner) {
    %s = pto.subview %t[%i, %i] sizes [8, 16] : !whole -> !corner
    // expected-error @+1 {{would lose the strides of a subview}}
    scf.yield %s : !corner
  }
  return
}

// -----

func.func @not_planned(%n: index) {
  %t = pto.alloc_tile : !pto.tile_buf<vec, 2x8xf32>
  // expected-error @+1 {{looks at a tile that has no address yet}}
  %s = pto.subview %t[%n, %n] sizes [1, 8] : !pto.tile_buf<vec, 2x8xf32> -> !pto.tile_buf<vec, 1x8xf32>
  return
}

// -----

!slots = !pto.multi_tile_buf<vec, 1x8xf32, count=2>
func.func @multi_buffer_as_argument(%m: !slots, %k: index) {
  // expected-error @+1 {{expects a source that comes straight from pto.alloc_multi_tile}}
  %s = pto.multi_tile_get %m[%k] : !slots -> !pto.tile_buf<vec, 1x8xf32>
  return
}

// -----

!whole = !pto.tile_buf<vec, 16x32xf32>
!corner = !pto.tile_buf<vec, 8x16xf32>
!padded = !pto.tile_buf<vec, 8x16xf32, pad=1>
func.func @too_wide_for_its_user(%whole: !whole, %padded: !padded) {
  %c0 = arith.constant 0 : index
  %corner = pto.subview %whole[%c0, %c0] sizes [8, 16] : !whole -> !corner
  // expected-error @+1 {{expects dst to be at least 16x32, got 8x16}}
  pto.tfillpad ins(%corner : !corner) outs(%padded : !padded)
  return
}
