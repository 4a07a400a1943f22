// RUN: ptopy-opt %s --split-input-file -t cpp | filecheck %s

// CHECK-LABEL: void windows_add_up(
// CHECK-NEXT: GlobalTensor<float, pto::Shape<1, 1, 1, 8, 8>, pto::Stride<512, 512, 512, 64, 1>, pto::Layout::ND> inner(p + (row * 64 + 512 + 8));
func.func @windows_add_up(%p: !pto.ptr<f32>, %row: index, %tile: !pto.tile_buf<vec, 8x8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c64 = arith.constant 64 : index
  %all = pto.make_tensor_view %p, shape = [%c64, %c64], strides = [%c64, %c1] : !pto.tensor_view<?x?xf32>
  %outer = pto.partition_view %all, offsets = [%row, %c0], sizes = [%c64, %c64] : !pto.tensor_view<?x?xf32>
  %inner = pto.partition_view %outer, offsets = [%c8, %c8], sizes = [%c8, %c8] : !pto.partition_tensor_view<64x64xf32>
  pto.tload ins(%inner : !pto.partition_tensor_view<8x8xf32>) outs(%tile : !pto.tile_buf<vec, 8x8xf32>)
  return
}

// -----

// CHECK-LABEL: int64_t known_extent(
// CHECK-NEXT: int64_t extent = axis == 0 ? rows : 8;
func.func @known_extent(%p: !pto.ptr<f32>, %rows: index, %axis: index) -> index {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %all = pto.make_tensor_view %p, shape = [%rows, %c8], strides = [%c8, %c1] : !pto.tensor_view<?x?xf32>
  %extent = pto.get_tensor_view_dim %all, %axis : !pto.tensor_view<?x?xf32> -> index
  return %extent : index
}

// -----

// CHECK-LABEL: int64_t stride_of_parameter(
// CHECK-SAME: pto::Shape<1, 1, 1, -1, 8>, pto::Stride<-1, -1, -1, -1, -1>, pto::Layout::DN> view)
// CHECK-NEXT: int64_t stride = (int64_t)view.GetStride(4);
func.func @stride_of_parameter(%view: !pto.tensor_view<?x8xf32, #pto.layout<dn>>) -> index {
  %c1 = arith.constant 1 : index
  %stride = pto.get_tensor_view_stride %view, %c1 : !pto.tensor_view<?x8xf32, #pto.layout<dn>> -> index
  return %stride : index
}
