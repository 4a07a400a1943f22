// RUN: ptopy-opt %s -p pto-remove-dead-tile-ops --compare-each 2>/dev/null | filecheck %s

!t = !pto.tile_buf<vec, 16x64xf32>
!w = !pto.partition_tensor_view<16x64xf32>
!v = !pto.tensor_view<?x?xf32>

// A fill that is overwritten goes, and so does a sum that only its own later trips read.
// CHECK-LABEL: @unread
// CHECK-NOT: pto.texpands
// CHECK: pto.tload
// CHECK-NOT: pto.tadd
// CHECK: pto.tstore
func.func @unread(%in: !w, %out: !w, %by: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %low = arith.constant 0 : i64
  %high = arith.constant 4096 : i64
  %x = pto.alloc_tile addr = %low : !t
  %sum = pto.alloc_tile addr = %high : !t
  pto.texpands ins(%by : f32) outs(%x : !t)
  pto.texpands ins(%by : f32) outs(%sum : !t)
  pto.tload ins(%in : !w) outs(%x : !t)
  scf.for %i = %c0 to %c16 step %c1 {
    pto.tadd ins(%sum, %x : !t, !t) outs(%sum : !t)
  }
  pto.tstore ins(%x : !t) outs(%out : !w)
  return
}

// The fill shows through a load that a branch skips, and under another name.
// CHECK-LABEL: @shows_through
// CHECK: pto.texpands
func.func @shows_through(%in: !w, %out: !w, %by: f32, %p: i1) {
  %low = arith.constant 0 : i64
  %x = pto.alloc_tile addr = %low : !t
  %same = pto.alloc_tile addr = %low : !t
  pto.texpands ins(%by : f32) outs(%x : !t)
  scf.if %p {
    pto.tload ins(%in : !w) outs(%x : !t)
  }
  pto.tstore ins(%same : !t) outs(%out : !w)
  return
}

// The caller may read it.
// CHECK-LABEL: @given
// CHECK: pto.texpands
func.func @given(%x: !t, %by: f32) {
  pto.texpands ins(%by : f32) outs(%x : !t)
  return
}
// EXAMPLE: pto-remove-dead-tile-ops
