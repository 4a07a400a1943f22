// RUN: ptopy-opt %s --pto-arch=a5 --split-input-file -p pto-lower -t cpp | filecheck %s

// A view may count pairs, as a vec tile does, or values. The library gets values either way.
// CHECK-COUNT-3: pto::Shape<1, 1, 1, 16, 64>, pto::Stride<2048, 2048, 2048, 128, 1>
!tile = !pto.tile_buf<vec, 16x32x!pto.f4E2M1x2>
!view = !pto.tensor_view<16x32x!pto.f4E2M1x2>
!part = !pto.partition_tensor_view<16x32x!pto.f4E2M1x2>
func.func @pairs(%p: !pto.ptr<!pto.f4E2M1x2>, %tile: !tile) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %view = pto.make_tensor_view %p, shape = [%c16, %c32], strides = [%c64, %c1] : !view
  %part = pto.partition_view %view, offsets = [%c0, %c0], sizes = [%c16, %c32] : !view -> !part
  pto.tload ins(%part : !part) outs(%tile : !tile)
  return
}

// -----

!tile = !pto.tile_buf<vec, 16x32x!pto.f4E2M1x2>
!view = !pto.tensor_view<16x64x!pto.f4E2M1x2>
!part = !pto.partition_tensor_view<16x64x!pto.f4E2M1x2>
func.func @values(%p: !pto.ptr<!pto.f4E2M1x2>, %tile: !tile) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index
  %view = pto.make_tensor_view %p, shape = [%c16, %c64], strides = [%c128, %c1] : !view
  %part = pto.partition_view %view, offsets = [%c0, %c0], sizes = [%c16, %c64] : !view -> !part
  pto.tload ins(%part : !part) outs(%tile : !tile)
  return
}

// -----

!tile = !pto.tile_buf<mat, 16x64x!pto.f4E2M1x2, blayout=col_major, slayout=row_major>
!view = !pto.tensor_view<16x32x!pto.f4E2M1x2>
!part = !pto.partition_tensor_view<16x32x!pto.f4E2M1x2>
func.func @pairs_into_mat(%p: !pto.ptr<!pto.f4E2M1x2>, %tile: !tile) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %view = pto.make_tensor_view %p, shape = [%c16, %c32], strides = [%c64, %c1] : !view
  %part = pto.partition_view %view, offsets = [%c0, %c0], sizes = [%c16, %c32] : !view -> !part
  pto.tload ins(%part : !part) outs(%tile : !tile)
  return
}
