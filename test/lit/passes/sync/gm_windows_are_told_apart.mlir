// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s

!t = !pto.tile_buf<vec, 16x16xf32>
!w = !pto.partition_tensor_view<16x16xf32>
!v = !pto.tensor_view<?x?xf32>
!p = !pto.ptr<f32>

// CHECK-LABEL: func.func @disjoint_blocks(
// CHECK-NOT: pto.barrier <PIPE_MTE3>
// CHECK: return
func.func @disjoint_blocks(%out: !p, %x: !t, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %all = pto.make_tensor_view %out, shape = [%n, %c64], strides = [%c64, %c1] : !v
  scf.for %row = %c0 to %n step %c16 {
    scf.for %col = %c0 to %c64 step %c16 {
      %to = pto.partition_view %all, offsets = [%row, %col], sizes = [%c16, %c16] : !v -> !w
      pto.tstore ins(%x : !t) outs(%to : !w)
    }
  }
  return
}

// CHECK-LABEL: func.func @overlapping_rows(
// CHECK: pto.barrier <PIPE_MTE3>
// CHECK-NEXT: pto.tstore
func.func @overlapping_rows(%out: !p, %x: !t, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %all = pto.make_tensor_view %out, shape = [%n, %c16], strides = [%c16, %c1] : !v
  scf.for %row = %c0 to %n step %c8 {
    %to = pto.partition_view %all, offsets = [%row, %c0], sizes = [%c16, %c16] : !v -> !w
    pto.tstore ins(%x : !t) outs(%to : !w)
  }
  return
}

// A negative base clamps several trips to row 0.
// CHECK-LABEL: func.func @clamped_rows(
// CHECK: pto.barrier <PIPE_MTE3>
// CHECK-NEXT: pto.tstore
func.func @clamped_rows(%out: !p, %x: !t, %base: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %all = pto.make_tensor_view %out, shape = [%n, %c16], strides = [%c16, %c1] : !v
  scf.for %i = %base to %n step %c16 {
    %row = arith.maxsi %i, %c0 : index
    %to = pto.partition_view %all, offsets = [%row, %c0], sizes = [%c16, %c16] : !v -> !w
    pto.tstore ins(%x : !t) outs(%to : !w)
  }
  return
}
