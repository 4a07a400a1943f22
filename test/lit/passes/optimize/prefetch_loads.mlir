// RUN: ptopy-opt %s -p pto-prefetch-loads --compare-each 2>/dev/null | filecheck %s

!t = !pto.tile_buf<vec, 16x64xf32>
!w = !pto.partition_tensor_view<16x64xf32>
!v = !pto.tensor_view<?x?xf32>

// The scalar unit waits for each load, and issues nothing meanwhile. No trip loads beyond the last.
// CHECK-LABEL: @scaled_by_first
// CHECK: scf.if
// CHECK: pto.tload
// CHECK: scf.for {{%.+}} to [[N:%.+]] step
// CHECK: arith.cmpi slt, {{%.+}}, [[N]]
// CHECK-NEXT: scf.if
// CHECK: pto.tload
// CHECK-NEXT: }
// CHECK: pto.tgetval
func.func @scaled_by_first(%in_start: !pto.ptr<f32>, %out_start: !pto.ptr<f32>, %n: index) {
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
    pto.tload ins(%from : !w) outs(%x : !t)
    %first = pto.tgetval ins(%x, %c0 : !t, index) outs : f32
    pto.tmuls ins(%x, %first : !t, f32) outs(%y : !t)
    pto.tstore ins(%y : !t) outs(%to : !w)
  }
  return
}

// A trip may load what the one before stores.
// CHECK-LABEL: @in_place
// CHECK-NOT: scf.if
func.func @in_place(%in_start: !pto.ptr<f32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %low = arith.constant 0 : i64
  %high = arith.constant 4096 : i64
  %in = pto.make_tensor_view %in_start, shape = [%c64, %c64], strides = [%c64, %c1] : !v
  scf.for %i = %c0 to %n step %c1 {
    %rows = pto.partition_view %in, offsets = [%i, %c0], sizes = [%c16, %c64] : !v -> !w
    %x = pto.alloc_tile addr = %low : !t
    pto.tload ins(%rows : !w) outs(%x : !t)
    %first = pto.tgetval ins(%x, %c0 : !t, index) outs : f32
    pto.tmuls ins(%x, %first : !t, f32) outs(%x : !t)
    pto.tstore ins(%x : !t) outs(%rows : !w)
  }
  return
}
// EXAMPLE: pto-prefetch-loads
