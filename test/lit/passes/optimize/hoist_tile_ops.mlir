// RUN: ptopy-opt %s -p pto-hoist-tile-ops --compare-each 2>/dev/null | filecheck %s

!t = !pto.tile_buf<vec, 16x64xf32>
!w = !pto.partition_tensor_view<16x64xf32>
!v = !pto.tensor_view<?x?xf32>

// The loop may not run, and then nothing may be read. The table shared its bytes with the loop's own tile.
// CHECK-LABEL: @table
// CHECK: scf.if
// CHECK: pto.tload
// CHECK: pto.texp
// CHECK: scf.for
// CHECK-NOT: pto.texp
func.func @table(%table: !w, %in_start: !pto.ptr<f32>, %out_start: !pto.ptr<f32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %low = arith.constant 0 : i64
  %high = arith.constant 4096 : i64
  %in = pto.make_tensor_view %in_start, shape = [%c64, %c64], strides = [%c64, %c1] : !v
  %out = pto.make_tensor_view %out_start, shape = [%c64, %c64], strides = [%c64, %c1] : !v
  scf.for %i = %c0 to %n step %c16 {
    %from = pto.partition_view %in, offsets = [%i, %c0], sizes = [%c16, %c64] : !v -> !w
    %to = pto.partition_view %out, offsets = [%i, %c0], sizes = [%c16, %c64] : !v -> !w
    %x = pto.alloc_tile addr = %low : !t
    %y = pto.alloc_tile addr = %high : !t
    pto.tload ins(%table : !w) outs(%x : !t)
    pto.tabs ins(%x : !t) outs(%y : !t)
    pto.tsqrt ins(%y : !t) outs(%x : !t)
    pto.texp ins(%x : !t) outs(%y : !t)
    pto.tlog ins(%y : !t) outs(%x : !t)
    pto.texp ins(%x : !t) outs(%y : !t)
    pto.tload ins(%from : !w) outs(%x : !t)
    pto.tadd ins(%x, %y : !t, !t) outs(%x : !t)
    pto.tstore ins(%x : !t) outs(%to : !w)
  }
  return
}

// Each trip loads what the last one stored.
// CHECK-LABEL: @updated
// CHECK-NOT: pto.tload
// CHECK: scf.for
func.func @updated(%state: !w) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %low = arith.constant 0 : i64
  %high = arith.constant 4096 : i64
  scf.for %i = %c0 to %c16 step %c1 {
    %x = pto.alloc_tile addr = %low : !t
    %y = pto.alloc_tile addr = %high : !t
    pto.tload ins(%state : !w) outs(%x : !t)
    pto.tneg ins(%x : !t) outs(%y : !t)
    pto.tstore ins(%y : !t) outs(%state : !w)
  }
  return
}
// EXAMPLE: pto-hoist-tile-ops
