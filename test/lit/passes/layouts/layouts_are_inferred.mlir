// RUN: ptopy-opt %s --split-input-file -p pto-infer-layout | filecheck %s

// CHECK-LABEL: @from_strides
func.func @from_strides(%p: !pto.ptr<f32>, %n: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %c128 = arith.constant 128 : index
  %c256 = arith.constant 256 : index
  // CHECK: strides = [%arg1, %c1] {layout = #pto.layout<nd>, pto.inferred_layout = true}
  %rows = pto.make_tensor_view %p, shape = [%n, %n], strides = [%n, %c1] : !pto.tensor_view<?x?xf32>
  // CHECK-NEXT: layout<dn>
  %columns = pto.make_tensor_view %p, shape = [%c8, %c8], strides = [%c1, %c16] : !pto.tensor_view<?x?xf32>
  // CHECK-NEXT: layout<nz>
  %fractals = pto.make_tensor_view %p, shape = [%c1, %c2, %c1, %c16, %c8], strides = [%c256, %c128, %c128, %c8, %c1] : !pto.tensor_view<?x?x?x?x?xf32>
  // CHECK-NEXT: layout<nd>
  %one_fractal = pto.make_tensor_view %p, shape = [%c1, %c1, %c1, %c16, %c8], strides = [%c128, %c128, %c128, %c8, %c1] : !pto.tensor_view<?x?x?x?x?xf32>
  // CHECK-NEXT: {layout = #pto.layout<nd>}
  %stated = pto.make_tensor_view %p, shape = [%c1, %c2, %c1, %c16, %c8], strides = [%c256, %c128, %c128, %c8, %c1] {layout = #pto.layout<nd>} : !pto.tensor_view<?x?x?x?x?xf32>
  return
}

// -----

// CHECK-LABEL: @a_column_follows_its_tile
// CHECK: pto.make_tensor_view {{.*}}layout<dn>
// CHECK: pto.tload {{.*}}layout<dn>
!column = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>
func.func @a_column_follows_its_tile(%p: !pto.ptr<f32>, %tile: !column) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %view = pto.make_tensor_view %p, shape = [%c8, %c1], strides = [%c1, %c1] : !pto.tensor_view<?x?xf32>
  %part = pto.partition_view %view, offsets = [%c0, %c0], sizes = [%c8, %c1] : !pto.tensor_view<?x?xf32>
  pto.tload ins(%part : !pto.partition_tensor_view<8x1xf32>) outs(%tile : !column)
  return
}
// EXAMPLE: pto-infer-layout

// -----

// CHECK-LABEL: @mx_scales
// CHECK: pto.make_tensor_view {{.*}}layout<mx_a_zz>
!scales = !pto.tile_buf<mat, 16x2x!pto.f8E8M0, slayout=row_major, fractal=32>
module attributes {pto.target_arch = "a5"} {
  func.func @mx_scales(%p: !pto.ptr<!pto.f8E8M0>, %tile: !scales) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c16 = arith.constant 16 : index
    %view = pto.make_tensor_view %p, shape = [%c16, %c2], strides = [%c2, %c1] : !pto.tensor_view<?x?x!pto.f8E8M0>
    %part = pto.partition_view %view, offsets = [%c0, %c0], sizes = [%c16, %c2] : !pto.tensor_view<?x?x!pto.f8E8M0>
    pto.tload ins(%part : !pto.partition_tensor_view<16x2x!pto.f8E8M0>) outs(%tile : !scales)
    return
  }
}
