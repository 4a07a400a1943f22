// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s

!t = !pto.tile_buf<vec, 16x16xf32>
!w = !pto.partition_tensor_view<16x16xf32>
!v = !pto.tensor_view<?x?xf32>
!p = !pto.ptr<f32>
!sum = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>

// CHECK-LABEL: func.func @handed_across(
// CHECK-NOT: _flag
// CHECK: return
func.func @handed_across(%c: !sum, %work: !w, %x: !t) {
  pto.section.cube {
    pto.tstore ins(%c : !sum) outs(%work : !w)
  }
  pto.section.vector {
    pto.tload ins(%work : !w) outs(%x : !t)
  }
  return
}

// Both halves of a flag stay in one section.
// CHECK-LABEL: func.func @two_sections(
// CHECK: pto.tload
// CHECK-NEXT: }
// CHECK-NEXT: pto.section.vector {
// CHECK-NEXT: pto.set_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
// CHECK-NEXT: pto.wait_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
func.func @two_sections(%in: !w, %x: !t) {
  pto.section.vector {
    pto.tload ins(%in : !w) outs(%x : !t)
  }
  pto.section.vector {
    pto.texp ins(%x : !t) outs(%x : !t)
  }
  return
}

// Both cores run the scalar load, and the Vector cores have no FIX pipe.
// CHECK-LABEL: func.func @shared_reader(
// CHECK: pto.tstore
// CHECK-NEXT: }
// CHECK-NEXT: pto.barrier <PIPE_ALL>
// CHECK-NEXT: pto.load_scalar
func.func @shared_reader(%c: !sum, %out: !p) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %all = pto.make_tensor_view %out, shape = [%c16, %c16], strides = [%c16, %c1] : !v
  %to = pto.partition_view %all, offsets = [%c0, %c0], sizes = [%c16, %c16] : !v -> !w
  pto.section.cube {
    pto.tstore ins(%c : !sum) outs(%to : !w)
  }
  %first = pto.load_scalar %out[%c0] : !p -> f32
  return
}
