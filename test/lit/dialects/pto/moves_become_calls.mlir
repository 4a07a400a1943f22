// RUN: ptopy-opt %s --split-input-file -t cpp | filecheck %s

!src = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!dst = !pto.tile_buf<vec, 16x16xf32>
!words = !pto.tile_buf<scaling, 1x16xui64>
// CHECK-LABEL: void moves(
module attributes {pto.target_arch = "a5"} {
  func.func @moves(%src: !src, %dst: !dst, %word: i64, %words: !words) {
    // CHECK: TMOV(dst, src);
    pto.tmov ins(%src : !src) outs(%dst : !dst)
    // CHECK: TMOV<VecF32_16x16, AccF32_16x16_NZ, pto::AccToVecMode::DualModeSplitM, ReluPreMode::NoRelu>(dst, src);
    pto.tmov ins(%src : !src) outs(%dst : !dst) {accToVecMode = #pto.acc_to_vec_mode<dual_mode_split_m>}
    // CHECK: TMOV<VecF32_16x16, AccF32_16x16_NZ, ReluPreMode::NoRelu>(dst, src, word);
    pto.tmov ins(%src : !src, %word : i64) outs(%dst : !dst)
    // CHECK: TMOV_FP(dst, src, words);
    pto.tmov ins(%src : !src, %words : !words) outs(%dst : !dst)
    // CHECK: TMOV<{{.*}}, ScalingUi64_1x16, pto::AccToVecMode::SingleModeVec1, ReluPreMode::NoRelu>(dst, src, words);
    pto.tmov ins(%src : !src, %words : !words) outs(%dst : !dst) {accToVecMode = #pto.acc_to_vec_mode<single_mode_vec1>}
    return
  }
}

// -----

!src = !pto.tile_buf<vec, 16x32xui8>
!tmp = !pto.tile_buf<vec, 1x96xui8>
!dst = !pto.tile_buf<vec, 16x32xui8, slayout=row_major>
// CHECK-LABEL: void exponents(
module attributes {pto.target_arch = "a5"} {
  func.func @exponents(%src: !src, %tmp: !tmp, %dst: !dst) {
    // CHECK: TMOV(dst, src, tmp);
    pto.tmov ins(%src : !src, %tmp : !tmp) outs(%dst : !dst)
    // CHECK: TMOV<0>(dst, src, tmp);
    pto.tmov ins(%src : !src, %tmp : !tmp) outs(%dst : !dst) {grpAxis = #pto<mx_group_axis axis0>}
    return
  }
}

// -----

!src = !pto.tile_buf<acc, 16x32xi32, blayout=col_major, slayout=row_major, fractal=1024>
!dst = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!words = !pto.tile_buf<scaling, 1x32xui64>
// CHECK-LABEL: void extracts(
func.func @extracts(%src: !src, %dst: !dst, %word: i64, %words: !words) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  // CHECK: TEXTRACT(dst, src, word, 0, 16);
  pto.textract ins(%src, %c0, %c16, %word : !src, index, index, i64) outs(%dst : !dst)
  // CHECK: TEXTRACT_FP<{{.*}}, ReluPreMode::NormalRelu>(dst, src, words, 0, 16);
  pto.textract ins(%src, %c0, %c16 : !src, index, index fp %words : !words) outs(%dst : !dst) {reluPreMode = #pto<relu_pre_mode normal_relu>}
  return
}

// -----

!src = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!part = !pto.tile_buf<vec, 16x16xf16, blayout=col_major, slayout=row_major>
!dst = !pto.tile_buf<mat, 16x32xf16, blayout=col_major, slayout=row_major>
// CHECK-LABEL: void inserts(
module attributes {pto.target_arch = "a5"} {
  func.func @inserts(%src: !src, %part: !part, %dst: !dst, %word: i64) {
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    // CHECK: TINSERT(dst, src, 0, 16);
    pto.tinsert ins(%src, %c0, %c16 : !src, index, index) outs(%dst : !dst)
    // CHECK: TINSERT<{{.*}}, ReluPreMode::NoRelu>(dst, src, word, 0, 16);
    pto.tinsert ins(%src, %c0, %c16 : !src, index, index pre_quant %word : i64) outs(%dst : !dst)
    // CHECK: TINSERT<pto::TInsertMode::SPLIT2>(dst, part, 0, 16);
    pto.tinsert ins(%part, %c0, %c16 : !part, index, index) outs(%dst : !dst) {tinsertMode = #pto.tinsert_mode<split2>}
    return
  }
}
