// RUN: ptopy-opt %s -p pto-infer-layout | ptopy-opt | filecheck %s
// RUN: ptopy-opt %s -p pto-infer-layout -t cpp | filecheck %s --check-prefix=CPP

// CPP-NOT: Layout::ND
// CPP: Layout::DN
// CPP-NOT: Layout::ND

!view = !pto.tensor_view<?x?xf32>

// CHECK: @same(%arg0: !pto.tensor_view<?x?xf32, #pto.layout<dn>>) -> !pto.tensor_view<?x?xf32, #pto.layout<dn>>
func.func private @same(%view: !view) -> !view {
  return %view : !view
}

// CHECK: scf.for {{.*}} -> (!pto.tensor_view<?x?xf32, #pto.layout<dn>>)
// CHECK: pto.tload ins(%{{.*}} : !pto.partition_tensor_view<8x8xf32, #pto.layout<dn>>)
func.func @kernel(%p: !pto.ptr<f32>, %n: index, %tile: !pto.tile_buf<vec, 8x8xf32, blayout=col_major>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %first = pto.make_tensor_view %p, shape = [%c8, %c8], strides = [%c1, %c8] : !view
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%view = %first) -> (!view) {
    %next = func.call @same(%view) : (!view) -> !view
    scf.yield %next : !view
  }
  %part = pto.partition_view %last, offsets = [%c0, %c0], sizes = [%c8, %c8] : !view
  pto.tload ins(%part : !pto.partition_tensor_view<8x8xf32>) outs(%tile : !pto.tile_buf<vec, 8x8xf32, blayout=col_major>)
  return
}
