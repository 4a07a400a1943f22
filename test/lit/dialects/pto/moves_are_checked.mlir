// RUN: DIAGNOSTICS

!src = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!dst = !pto.tile_buf<vec, 16x16xf32>
func.func @no_path(%src: !src, %dst: !dst) {
  // expected-error @+1 {{cannot copy from acc to vec on A2/A3}}
  pto.tmov ins(%src : !src) outs(%dst : !dst)
  return
}

// -----

!src = !pto.tile_buf<mat, 16x32xf16, blayout=col_major, slayout=row_major>
!dst = !pto.tile_buf<left, 16x16xf16, slayout=row_major>
func.func @shapes(%src: !src, %dst: !dst) {
  // expected-error @+1 {{same shape, got 16x32 and 16x16}}
  pto.tmov ins(%src : !src) outs(%dst : !dst)
  return
}

// -----

!src = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!dst = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
module attributes {pto.target_arch = "a5"} {
  func.func @mode_elsewhere(%src: !src, %dst: !dst) {
    // expected-error @+1 {{only on a copy from acc to vec, got acc to mat}}
    pto.tmov ins(%src : !src) outs(%dst : !dst) {accToVecMode = #pto.acc_to_vec_mode<single_mode_vec0>}
    return
  }
}

// -----

!src = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!dst = !pto.tile_buf<vec, 16x16xf32>
module attributes {pto.target_arch = "a5"} {
  func.func @dual_scales(%src: !src, %dst: !dst, %word: i64) {
    // expected-error @+1 {{single_mode accToVecMode when it scales}}
    pto.tmov ins(%src : !src, %word : i64) outs(%dst : !dst) {accToVecMode = #pto.acc_to_vec_mode<dual_mode_split_n>}
    return
  }
}

// -----

!src = !pto.tile_buf<vec, 16x32xui8>
!dst = !pto.tile_buf<vec, 16x32xui8>
module attributes {pto.target_arch = "a5"} {
  func.func @axis_alone(%src: !src, %dst: !dst) {
    // expected-error @+1 {{grpAxis only when it packs exponents}}
    pto.tmov ins(%src : !src) outs(%dst : !dst) {grpAxis = #pto<mx_group_axis axis0>}
    return
  }
}

// -----

!src = !pto.tile_buf<vec, 16x32xui8>
!tmp = !pto.tile_buf<vec, 1x64xui8>
!dst = !pto.tile_buf<vec, 16x32xui8, slayout=row_major>
module attributes {pto.target_arch = "a5"} {
  func.func @small_table(%src: !src, %tmp: !tmp, %dst: !dst) {
    // expected-error @+1 {{fp to span at least the 96 bytes}}
    pto.tmov ins(%src : !src, %tmp : !tmp) outs(%dst : !dst)
    return
  }
}

// -----

!src = !pto.tile_buf<vec, 16x32xi8>
!tmp = !pto.tile_buf<vec, 1x96xi8>
!dst = !pto.tile_buf<vec, 16x32xi8, slayout=row_major>
module attributes {pto.target_arch = "a5"} {
  func.func @signed_exponents(%src: !src, %tmp: !tmp, %dst: !dst) {
    // expected-error @+1 {{on A5, got i8}}
    pto.tmov ins(%src : !src, %tmp : !tmp) outs(%dst : !dst)
    return
  }
}

// -----

!src = !pto.tile_buf<vec, 16x32xui8, valid=16x4>
!tmp = !pto.tile_buf<vec, 1x96xui8>
!dst = !pto.tile_buf<vec, 16x32xui8, valid=16x4, slayout=row_major>
module attributes {pto.target_arch = "a5"} {
  func.func @gaps(%src: !src, %tmp: !tmp, %dst: !dst) {
    // expected-error @+1 {{no gaps, got 4 of 32 columns}}
    pto.tmov ins(%src : !src, %tmp : !tmp) outs(%dst : !dst)
    return
  }
}

// -----

!src = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!dst = !pto.tile_buf<left, 16x16xf16, slayout=row_major>
func.func @window_outside(%src: !src, %dst: !dst) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  // expected-error @+1 {{within the 16 columns of src, got 16 from 16}}
  pto.textract ins(%src, %c0, %c16 : !src, index, index) outs(%dst : !dst)
  return
}

// -----

!src = !pto.tile_buf<mat, 1x32xf32>
!dst = !pto.tile_buf<bias, 1x16xf32>
func.func @unserved_route(%src: !src, %dst: !dst) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  // expected-error @+1 {{got mat to bias}}
  pto.textract ins(%src, %c0, %c16 : !src, index, index) outs(%dst : !dst)
  return
}

// -----

!src = !pto.tile_buf<mat, 16x32xf16, blayout=col_major, slayout=row_major>
!dst = !pto.tile_buf<right, 16x16xf16, blayout=col_major, slayout=row_major>
func.func @right_layout(%src: !src, %dst: !dst) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  // expected-error @+1 {{dst to be laid out ZN}}
  pto.textract ins(%src, %c0, %c16 : !src, index, index) outs(%dst : !dst)
  return
}

// -----

!src = !pto.tile_buf<acc, 16x32xi32, blayout=col_major, slayout=row_major, fractal=1024>
!dst = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
func.func @unscaled_integers(%src: !src, %dst: !dst) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  // expected-error @+1 {{cannot convert i32 to f16}}
  pto.textract ins(%src, %c0, %c16 : !src, index, index) outs(%dst : !dst)
  return
}

// -----

!src = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!dst = !pto.tile_buf<mat, 16x32xf32, blayout=col_major, slayout=row_major>
func.func @f32_needs_a5(%src: !src, %dst: !dst) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  // expected-error @+1 {{f16 or bf16 on A2/A3, got f32}}
  pto.tinsert ins(%src, %c0, %c16 : !src, index, index) outs(%dst : !dst)
  return
}

// -----

!src = !pto.tile_buf<vec, 16x16xf16>
!dst = !pto.tile_buf<vec, 16x32xf16>
module attributes {pto.target_arch = "a5"} {
  func.func @split_within_vec(%src: !src, %dst: !dst) {
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    // expected-error @+1 {{only on a copy from vec to mat}}
    pto.tinsert ins(%src, %c0, %c16 : !src, index, index) outs(%dst : !dst) {tinsertMode = #pto.tinsert_mode<split4>}
    return
  }
}

// -----

!bytes = !pto.tile_buf<vec, 16x32xf8E5M2>
func.func @small_floats_need_a5(%src: !bytes, %dst: !bytes) {
  // expected-error @+1 {{needs A5 for the element type of src, f8E5M2, but the target is A2/A3}}
  pto.tmov ins(%src : !bytes) outs(%dst : !bytes)
  return
}
