// RUN: ptopy compile %s --optimize -o %t.tuned 2>&1 | filecheck %s
// RUN: ptopy compile %s --enable-insert-sync -o %t.plain
// RUN: diff %t.tuned %t.plain

!t = !pto.tile_buf<vec, 16x64xf32>
!w = !pto.partition_tensor_view<16x64xf32>
!v = !pto.tensor_view<?x?xf32>

// The prover cannot see into the declaration, so the slots that @stream would get are given up.
// CHECK-NOT: slots for
// CHECK: remark: the optimised code could not be proved, so the plain code is used
// CHECK: note: 'func.call' op
func.func private @elsewhere()
func.func @opaque(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    func.call @elsewhere() : () -> ()
  }
  return
}
func.func @stream(%from: !w, %to: !w, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = pto.alloc_tile : !t
  scf.for %i = %c0 to %n step %c1 {
    pto.tload ins(%from : !w) outs(%x : !t)
    pto.tstore ins(%x : !t) outs(%to : !w)
  }
  return
}
