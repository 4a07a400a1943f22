// RUN: ROUNDTRIP

func.func @views(%p: !pto.ptr<f32>, %n: index) {
  %c1 = arith.constant 1 : index
  // CHECK: %0 = pto.make_tensor_view %arg0, shape = [%arg1, %arg1], strides = [%c1, %arg1] : !pto.tensor_view<?x?xf32, #pto.layout<dn>>
  %view = pto.make_tensor_view %p, shape = [%n, %n], strides = [%c1, %n] : !pto.tensor_view<?x?xf32, #pto.layout<dn>>
  // CHECK: %1 = pto.get_tensor_view_dim %0, %c1 : !pto.tensor_view<?x?xf32, #pto.layout<dn>> -> index
  %cols = pto.get_tensor_view_dim %view, %c1 : !pto.tensor_view<?x?xf32, #pto.layout<dn>> -> index
  // CHECK: pto.partition_view %0, offsets = [%c1, %c1], sizes = [%c1, %1] : !pto.tensor_view<?x?xf32, #pto.layout<dn>>{{$}}
  %row = pto.partition_view %view, offsets = [%c1, %c1], sizes = [%c1, %cols] : !pto.tensor_view<?x?xf32, #pto.layout<dn>>
  return
}

// -----

// The generic form of a load from before it had an offset.
// CHECK: pto.tload ins(%arg0 : {{.*}}) outs(%arg1 : {{.*}})
func.func @six_segments(%view: !pto.partition_tensor_view<8x8xf32>, %tile: !pto.tile_buf<vec, 8x8xf32>) {
  "pto.tload"(%view, %tile) <{operandSegmentSizes = array<i32: 1, 1, 0, 0, 0, 0>}> : (!pto.partition_tensor_view<8x8xf32>, !pto.tile_buf<vec, 8x8xf32>) -> ()
  return
}
