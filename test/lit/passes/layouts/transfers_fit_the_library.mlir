// RUN: ptopy-opt %s --split-input-file -p pto-infer-layout --verify-diagnostics

!tile = !pto.tile_buf<vec, 8x8xf32, blayout=col_major>
!view = !pto.tensor_view<8x8xf32>
!part = !pto.partition_tensor_view<8x8xf32>
func.func @unlike_layouts(%p: !pto.ptr<f32>, %tile: !tile) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %view = pto.make_tensor_view %p, shape = [%c8, %c8], strides = [%c8, %c1] : !view
  %part = pto.partition_view %view, offsets = [%c0, %c0], sizes = [%c8, %c8] : !view -> !part
  // expected-warning @+1 {{copies between a nd view and a DN tile in vec}}
  pto.tload ins(%part : !part) outs(%tile : !tile)
  return
}

// -----

!tile = !pto.tile_buf<vec, 4096x8xf32>
!view = !pto.tensor_view<4096x8xf32>
!part = !pto.partition_tensor_view<4096x8xf32>
func.func @many_rows(%p: !pto.ptr<f32>, %tile: !tile) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c4096 = arith.constant 4096 : index
  %view = pto.make_tensor_view %p, shape = [%c4096, %c8], strides = [%c8, %c1] : !view
  %part = pto.partition_view %view, offsets = [%c0, %c0], sizes = [%c4096, %c8] : !view -> !part
  // expected-warning @+1 {{copies 4096 runs}}
  pto.tload ins(%part : !part) outs(%tile : !tile)
  return
}

// -----

!tile = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!view = !pto.tensor_view<16x16xf16>
!part = !pto.partition_tensor_view<16x16xf16>
func.func @distant_rows(%p: !pto.ptr<f16>, %tile: !tile) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c65536 = arith.constant 65536 : index
  %view = pto.make_tensor_view %p, shape = [%c16, %c16], strides = [%c65536, %c1] : !view
  %part = pto.partition_view %view, offsets = [%c0, %c0], sizes = [%c16, %c16] : !view -> !part
  // expected-warning @+1 {{holds that stride in 16 bits}}
  pto.tload ins(%part : !part) outs(%tile : !tile)
  return
}

// -----

!tile = !pto.tile_buf<mat, 32x4x!pto.f8E8M0, slayout=row_major, fractal=32>
!view = !pto.tensor_view<32x4x!pto.f8E8M0>
!part = !pto.partition_tensor_view<32x4x!pto.f8E8M0>
module attributes {pto.target_arch = "a5"} {
func.func @scales(%p: !pto.ptr<!pto.f8E8M0>, %tile: !tile) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c32 = arith.constant 32 : index
  %view = pto.make_tensor_view %p, shape = [%c32, %c4], strides = [%c4, %c1] : !view
  %part = pto.partition_view %view, offsets = [%c0, %c0], sizes = [%c32, %c4] : !view -> !part
  // expected-warning @+1 {{does not end in axes of 16 and 2}}
  pto.tload ins(%part : !part) outs(%tile : !tile)
  return
}
}
