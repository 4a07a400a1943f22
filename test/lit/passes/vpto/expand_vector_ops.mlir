// RUN: ptopy-opt %s -p pto-expand-tile-ops,cse | filecheck %s

!whole = !pto.tile_buf<vec, 8x64xf32>
!part = !pto.tile_buf<vec, 8x128xf32, valid=8x100>
!halves = !pto.tile_buf<vec, 8x128xf16, valid=8x100>

module attributes {pto.target_arch = "a5"} {
  // Whole rows make one run, which needs no tail.
  // CHECK-LABEL: func.func @one_run
  // CHECK:       pto.vecscope
  // CHECK-NEXT:  %[[ALL:[^ ]+]] = pto.pset_b32 "PAT_ALL"
  // CHECK-NEXT:  scf.for %{{[^ ]+}} = %c0 to %c8
  // CHECK-NEXT:  arith.muli
  // CHECK-NEXT:  pto.vlds
  // CHECK-NEXT:  pto.vmuls %{{[^ ]+}}, %{{[a-z0-9]+}}, %[[ALL]]
  // CHECK-NEXT:  pto.vsts
  func.func @one_run(%tile: !whole, %factor: f32) {
    pto.tmuls ins(%tile, %factor : !whole, f32) outs(%tile : !whole)
    return
  }

  // CHECK-LABEL: func.func @narrowing
  // CHECK:       scf.for
  // CHECK:       scf.for
  // CHECK:       %[[TAIL:[0-9]+]]:2 = pto.plt_b32
  // CHECK:       pto.vcvt %{{[^ ]+}}, %[[TAIL]]#0
  // CHECK:       pto.vsts {{.*}} %[[TAIL]]#0 {dist = "PK_B32"}
  func.func @narrowing(%source: !part, %target: !halves) {
    pto.tcvt ins(%source : !part) outs(%target : !halves)
    return
  }
}
