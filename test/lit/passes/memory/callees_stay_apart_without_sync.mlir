// RUN: ptopy-opt %s --no-sync -p pto-plan-memory | filecheck %s
// RUN: ptopy-opt %s -p pto-plan-memory | filecheck %s --check-prefix=SYNC
// RUN: sed s/64x64/512x64/ %s | ptopy-opt --no-sync -p pto-plan-memory 2>&1 | filecheck %s --check-prefix=FULL

// CHECK-DAG: arith.constant 0 : i64
// CHECK-DAG: arith.constant 16384 : i64
// SYNC-COUNT-2: arith.constant 0 : i64
// FULL: warning: 'func.func' op calls functions that may share bytes of vec, and nothing orders them
!vec = !pto.tile_buf<vec, 64x64xf32>
!part = !pto.partition_tensor_view<64x64xf32>
func.func private @one(%in: !part) {
  %tile = pto.alloc_tile : !vec
  pto.tload ins(%in : !part) outs(%tile : !vec)
  return
}
func.func private @two(%in: !part) {
  %tile = pto.alloc_tile : !vec
  pto.tload ins(%in : !part) outs(%tile : !vec)
  return
}
func.func private @outer(%in: !part) {
  call @two(%in) : (!part) -> ()
  return
}
func.func @kernel(%in: !part) {
  call @one(%in) : (!part) -> ()
  call @outer(%in) : (!part) -> ()
  return
}
