// RUN: ptopy-opt %s -p pto-schedule --compare-each 2>/dev/null | filecheck %s

!t = !pto.tile_buf<vec, 16x64xf32>
!w = !pto.partition_tensor_view<16x64xf32>
!v = !pto.tensor_view<?x?xf32>

// The second load is issued before the scalar unit waits for the first.
// CHECK-LABEL: @loads_first
// CHECK: pto.tload
// CHECK: pto.tload
// CHECK: pto.tgetval
func.func @loads_first(%a: !w, %b: !w, %out: !w) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %low = arith.constant 0 : i64
  %high = arith.constant 4096 : i64
  %x = pto.alloc_tile addr = %low : !t
  pto.tload ins(%a : !w) outs(%x : !t)
  %first = pto.tgetval ins(%x, %c0 : !t, index) outs : f32
  %y = pto.alloc_tile addr = %high : !t
  pto.tload ins(%b : !w) outs(%y : !t)
  pto.tmuls ins(%y, %first : !t, f32) outs(%y : !t)
  pto.tstore ins(%y : !t) outs(%out : !w)
  return
}

// Nothing crosses a barrier.
// CHECK-LABEL: @fenced
// CHECK: pto.tgetval
// CHECK: pto.tload
func.func @fenced(%a: !w, %b: !w, %out: !w) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %low = arith.constant 0 : i64
  %high = arith.constant 4096 : i64
  %x = pto.alloc_tile addr = %low : !t
  pto.tload ins(%a : !w) outs(%x : !t)
  %first = pto.tgetval ins(%x, %c0 : !t, index) outs : f32
  pto.barrier <PIPE_ALL>
  %y = pto.alloc_tile addr = %high : !t
  pto.tload ins(%b : !w) outs(%y : !t)
  pto.tmuls ins(%y, %first : !t, f32) outs(%y : !t)
  pto.tstore ins(%y : !t) outs(%out : !w)
  return
}
// EXAMPLE: pto-schedule
