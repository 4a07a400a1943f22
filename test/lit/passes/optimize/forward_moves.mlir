// RUN: ptopy-opt %s -p pto-forward-moves --compare-each 2>/dev/null | filecheck %s

!t = !pto.tile_buf<vec, 16x64xf32>
!w = !pto.partition_tensor_view<16x64xf32>
!v = !pto.tensor_view<?x?xf32>

// CHECK-LABEL: @another_name
// CHECK-NOT: pto.tmov
func.func @another_name(%in: !w, %out: !w) {
  %low = arith.constant 0 : i64
  %high = arith.constant 4096 : i64
  %x = pto.alloc_tile addr = %low : !t
  %y = pto.alloc_tile addr = %high : !t
  pto.tload ins(%in : !w) outs(%x : !t)
  pto.tmov ins(%x : !t) outs(%y : !t)
  pto.tstore ins(%y : !t) outs(%out : !w)
  return
}

// The source changes while the copy is still needed.
// CHECK-LABEL: @saved
// CHECK: pto.tmov
func.func @saved(%in: !w, %out: !w) {
  %low = arith.constant 0 : i64
  %high = arith.constant 4096 : i64
  %x = pto.alloc_tile addr = %low : !t
  %y = pto.alloc_tile addr = %high : !t
  pto.tload ins(%in : !w) outs(%x : !t)
  pto.tmov ins(%x : !t) outs(%y : !t)
  pto.texp ins(%x : !t) outs(%x : !t)
  pto.tadd ins(%x, %y : !t, !t) outs(%x : !t)
  pto.tstore ins(%x : !t) outs(%out : !w)
  return
}
// EXAMPLE: pto-forward-moves
