// RUN: ptopy-opt %s -p pto-separate-tiles,cse --compare-each 2>/dev/null | filecheck %s

!t = !pto.tile_buf<vec, 16x64xf32>
!w = !pto.partition_tensor_view<16x64xf32>
!v = !pto.tensor_view<?x?xf32>

// The second load no longer waits for the first store.
// CHECK-LABEL: @two_copies
// CHECK: pto.tload {{.*}} outs([[FIRST:%[0-9]+]] :
// CHECK-NOT: outs([[FIRST]] :
// CHECK: return
func.func @two_copies(%a: !w, %b: !w, %c: !w, %d: !w) {
  %low = arith.constant 0 : i64
  %x = pto.alloc_tile addr = %low : !t
  pto.tload ins(%a : !w) outs(%x : !t)
  pto.tstore ins(%x : !t) outs(%b : !w)
  pto.tload ins(%c : !w) outs(%x : !t)
  pto.tstore ins(%x : !t) outs(%d : !w)
  return
}

// Someone else filled it.
// CHECK-LABEL: @read_first
// CHECK: [[AT:%.+]] = arith.constant 8192 : i64
// CHECK: [[X:%.+]] = pto.alloc_tile addr = [[AT]]
// CHECK: pto.tstore ins([[X]] :
// CHECK-NOT: outs([[X]] :
// CHECK: return
func.func @read_first(%b: !w, %c: !w, %d: !w) {
  %at = arith.constant 8192 : i64
  %x = pto.alloc_tile addr = %at : !t
  pto.tstore ins(%x : !t) outs(%b : !w)
  pto.tload ins(%c : !w) outs(%x : !t)
  pto.tstore ins(%x : !t) outs(%d : !w)
  return
}

// Its address escapes.
// CHECK-LABEL: @escapes
// CHECK: pto.alloc_tile
// CHECK-NOT: pto.alloc_tile
func.func @escapes(%a: !w, %b: !w, %c: !w, %d: !w, %to: !pto.ptr<i64>) {
  %c0 = arith.constant 0 : index
  %low = arith.constant 0 : i64
  %x = pto.alloc_tile addr = %low : !t
  %pointer = pto.tile_buf_addr %x : !t -> !pto.ptr<f32, ub>
  %address = pto.ptrtoint %pointer : !pto.ptr<f32, ub> -> i64
  pto.store_scalar %address, %to[%c0] : !pto.ptr<i64>, i64
  pto.tload ins(%a : !w) outs(%x : !t)
  pto.tstore ins(%x : !t) outs(%b : !w)
  pto.tload ins(%c : !w) outs(%x : !t)
  pto.tstore ins(%x : !t) outs(%d : !w)
  return
}
// EXAMPLE: pto-separate-tiles
