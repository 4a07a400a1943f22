// RUN: ptopy-opt %s | filecheck %s
// RUN: ptopy-opt %s -t cpp --verify-diagnostics

// The library's load has no such arguments, so they are read and printed but never dropped.
// CHECK: pad_mode = <PadValue> pad_value = %arg2 : f32 left_padding_num = %arg3 : index init_out_buffer = true
!view = !pto.partition_tensor_view<8x8xf32>
!tile = !pto.tile_buf<vec, 8x8xf32>
func.func @padded(%view: !view, %tile: !tile, %fill: f32, %count: index) {
  // expected-error @+1 {{asks for padding or initialization}}
  pto.tload ins(%view : !view) outs(%tile : !tile) pad_mode = <PadValue> pad_value = %fill : f32 left_padding_num = %count : index init_out_buffer = true
  return
}
