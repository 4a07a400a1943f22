// RUN: ptopy-opt %s -p cse | filecheck %s

!tile = !pto.tile_buf<vec, 8x8xf32>

// CHECK-LABEL: @merge
func.func @merge(%p: !pto.ptr<index>, %x: index, %c: i1) {
  // CHECK-NEXT: %[[SUM:.*]] = arith.addi
  %a = arith.addi %x, %x : index
  // CHECK-NEXT: scf.if
  scf.if %c {
    %b = arith.addi %x, %x : index
    // CHECK-NEXT: %[[INNER:.*]] = arith.muli
    %inner = arith.muli %x, %x : index
    // CHECK-NEXT: pto.store_scalar %[[INNER]], %arg0[%[[SUM]]]
    pto.store_scalar %inner, %p[%b] : !pto.ptr<index>, index
  }
  // What a branch computed is not available after it.
  // CHECK: arith.muli
  %outer = arith.muli %x, %x : index
  // CHECK-NEXT: pto.load_scalar
  %before = pto.load_scalar %p[%a] : !pto.ptr<index> -> index
  pto.store_scalar %outer, %p[%before] : !pto.ptr<index>, index
  // CHECK: pto.load_scalar
  %after = pto.load_scalar %p[%a] : !pto.ptr<index> -> index
  pto.store_scalar %outer, %p[%after] : !pto.ptr<index>, index
  // CHECK: pto.alloc_tile
  // CHECK-NEXT: pto.alloc_tile
  %s = pto.alloc_tile : !tile
  %t = pto.alloc_tile : !tile
  pto.tadd ins(%s, %s : !tile, !tile) outs(%t : !tile)
  return
}
