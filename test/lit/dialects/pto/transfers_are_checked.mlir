// RUN: DIAGNOSTICS

!view = !pto.partition_tensor_view<1x16xf16>
!tile = !pto.tile_buf<scaling, 1x16xf16>
module attributes {pto.target_arch = "a5"} {
  func.func @no_path(%view: !view, %tile: !tile) {
    // expected-error @+1 {{cannot copy from gm to scaling on A5}}
    pto.tload ins(%view : !view) outs(%tile : !tile)
    return
  }
}

// -----

!view = !pto.partition_tensor_view<16x16xf32>
!tile = !pto.tile_buf<vec, 16x16xf16>
func.func @element_sizes(%view: !view, %tile: !tile) {
  // expected-error @+1 {{same element size, got f32 and f16}}
  pto.tload ins(%view : !view) outs(%tile : !tile)
  return
}

// -----

!view = !pto.partition_tensor_view<16x32xf8E5M2>
!tile = !pto.tile_buf<vec, 16x32xf8E5M2>
func.func @fp8_needs_a5(%view: !view, %tile: !tile) {
  // expected-error @+1 {{on A2/A3, got f8E5M2}}
  pto.tload ins(%view : !view) outs(%tile : !tile)
  return
}

// -----

!view = !pto.partition_tensor_view<0x16xf16>
!tile = !pto.tile_buf<vec, 16x16xf16>
func.func @empty_view(%view: !view, %tile: !tile) {
  // expected-error @+1 {{to be positive, got 0x16}}
  pto.tload ins(%view : !view) outs(%tile : !tile)
  return
}

// -----

!view = !pto.partition_tensor_view<16x16xf16>
!tile = !pto.tile_buf<vec, 16x16xf16, slayout=col_major>
module attributes {pto.target_arch = "a5"} {
  func.func @vec_layout(%view: !view, %tile: !tile) {
    // expected-error @+1 {{got ZN}}
    pto.tload ins(%view : !view) outs(%tile : !tile)
    return
  }
}

// -----

!view = !pto.partition_tensor_view<4x4xi64>
!tile = !pto.tile_buf<vec, 4x4xi64, pad=2>
module attributes {pto.target_arch = "a5"} {
  func.func @wide_pad(%view: !view, %tile: !tile) {
    // expected-error @+1 {{pad null or zero on A5, got max}}
    pto.tload ins(%view : !view) outs(%tile : !tile)
    return
  }
}

// -----

!view = !pto.partition_tensor_view<16x16xf16>
!tile = !pto.tile_buf<mat, 16x16xf16>
module attributes {pto.target_arch = "a5"} {
  func.func @mat_store(%view: !view, %tile: !tile) {
    // expected-error @+1 {{cannot copy from mat to gm on A5}}
    pto.tstore ins(%tile : !tile) outs(%view : !view)
    return
  }
}

// -----

!view = !pto.partition_tensor_view<16x16xf16>
!tile = !pto.tile_buf<vec, 16x16xf16, valid=8x16>
func.func @larger_view(%view: !view, %tile: !tile) {
  // expected-error @+1 {{valid shape of src, 8x16, got 16x16}}
  pto.tstore ins(%tile : !tile) outs(%view : !view)
  return
}

// -----

!view = !pto.partition_tensor_view<16x16xf16>
!tile = !pto.tile_buf<vec, 16x16xf16>
func.func @relu_from_vec(%view: !view, %tile: !tile) {
  // expected-error @+1 {{in acc when reluPreMode is given, got vec}}
  pto.tstore ins(%tile : !tile) outs(%view : !view) {reluPreMode = #pto<relu_pre_mode normal_relu>}
  return
}

// -----

!view = !pto.partition_tensor_view<16x16xi8>
!tile = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
func.func @unscaled_bytes(%view: !view, %tile: !tile) {
  // expected-error @+1 {{on A2/A3, got i8}}
  pto.tstore ins(%tile : !tile) outs(%view : !view)
  return
}

// -----

!view = !pto.partition_tensor_view<16x16xf16>
!tile = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
func.func @scaled_half(%view: !view, %tile: !tile, %word: i64) {
  // expected-error @+1 {{i8 or ui8 on A2/A3, got f16}}
  pto.tstore ins(%tile : !tile, %word : i64) outs(%view : !view)
  return
}

// -----

!view = !pto.partition_tensor_view<16x16xi8>
!tile = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!words = !pto.tile_buf<scaling, 1x16xui64>
func.func @phase_with_fp(%view: !view, %tile: !tile, %words: !words) {
  // expected-error @+1 {{no stPhase with fp}}
  pto.tstore ins(%tile : !tile fp %words : !words) outs(%view : !view) {stPhase = #pto<st_phase final>}
  return
}

// -----

!view = !pto.partition_tensor_view<4x4xi64>
!tile = !pto.tile_buf<vec, 4x4xi64>
func.func @wide_atomic(%view: !view, %tile: !tile) {
  // expected-error @+1 {{on A2/A3, got i64}}
  pto.tstore ins(%tile : !tile) outs(%view : !view) {atomicType = #pto<atomic_type atomic_add>}
  return
}
