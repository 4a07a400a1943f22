// RUN: ROUNDTRIP

!src = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!dst = !pto.tile_buf<vec, 16x16xf32>
!words = !pto.tile_buf<scaling, 1x16xui64>
// CHECK-LABEL: @moves(
module attributes {pto.target_arch = "a5"} {
  func.func @moves(%src: !src, %dst: !dst, %word: i64, %words: !words) {
    // CHECK: pto.tmov ins(%arg0 : {{.*}}) outs(%arg1 : {{.*}})
    pto.tmov ins(%src : !src) outs(%dst : !dst)
    // CHECK: pto.tmov ins(%arg0 : {{.*}}) outs(%arg1 : {{.*}}) {accToVecMode = #pto.acc_to_vec_mode<dual_mode_split_m>}
    pto.tmov ins(%src : !src) outs(%dst : !dst) {accToVecMode = #pto.acc_to_vec_mode<dual_mode_split_m>}
    // CHECK: pto.tmov ins(%arg0 : {{.*}}, %arg2 : i64) outs(%arg1 : {{.*}})
    pto.tmov ins(%src : !src, %word : i64) outs(%dst : !dst)
    // CHECK: pto.tmov ins(%arg0 : {{.*}}, %arg3 : {{.*}}) outs(%arg1 : {{.*}})
    pto.tmov ins(%src : !src, %words : !words) outs(%dst : !dst)
    // CHECK: pto.tmov ins(%arg0 : {{.*}}, %arg3 : {{.*}}) outs(%arg1 : {{.*}}) {accToVecMode = #pto.acc_to_vec_mode<single_mode_vec1>}
    pto.tmov ins(%src : !src, %words : !words) outs(%dst : !dst) {accToVecMode = #pto.acc_to_vec_mode<single_mode_vec1>}
    return
  }
}

// -----

!src = !pto.tile_buf<vec, 16x32xui8>
!tmp = !pto.tile_buf<vec, 1x96xui8>
!dst = !pto.tile_buf<vec, 16x32xui8, slayout=row_major>
// CHECK-LABEL: @exponents(
module attributes {pto.target_arch = "a5"} {
  func.func @exponents(%src: !src, %tmp: !tmp, %dst: !dst) {
    // CHECK: pto.tmov ins(%arg0 : {{.*}}, %arg1 : {{.*}}) outs(%arg2 : {{.*}})
    pto.tmov ins(%src : !src, %tmp : !tmp) outs(%dst : !dst)
    // CHECK: pto.tmov ins(%arg0 : {{.*}}, %arg1 : {{.*}}) outs(%arg2 : {{.*}}) {grpAxis = #pto<mx_group_axis axis0>}
    pto.tmov ins(%src : !src, %tmp : !tmp) outs(%dst : !dst) {grpAxis = #pto<mx_group_axis axis0>}
    return
  }
}

// -----

!src = !pto.tile_buf<acc, 16x32xi32, blayout=col_major, slayout=row_major, fractal=1024>
!dst = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!words = !pto.tile_buf<scaling, 1x32xui64>
// CHECK-LABEL: @extracts(
func.func @extracts(%src: !src, %dst: !dst, %word: i64, %words: !words) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  // CHECK: pto.textract ins(%arg0, %c0, %c16, %arg2 : {{.*}}, index, index, i64) outs(%arg1 : {{.*}})
  pto.textract ins(%src, %c0, %c16, %word : !src, index, index, i64) outs(%dst : !dst)
  // CHECK: pto.textract ins(%arg0, %c0, %c16 : {{.*}}, index, index fp %arg3 : {{.*}}) outs(%arg1 : {{.*}}) {reluPreMode = #pto<relu_pre_mode normal_relu>}
  pto.textract ins(%src, %c0, %c16 : !src, index, index fp %words : !words) outs(%dst : !dst) {reluPreMode = #pto<relu_pre_mode normal_relu>}
  return
}

// -----

!src = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!part = !pto.tile_buf<vec, 16x16xf16, blayout=col_major, slayout=row_major>
!dst = !pto.tile_buf<mat, 16x32xf16, blayout=col_major, slayout=row_major>
// CHECK-LABEL: @inserts(
module attributes {pto.target_arch = "a5"} {
  func.func @inserts(%src: !src, %part: !part, %dst: !dst, %word: i64) {
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    // CHECK: pto.tinsert ins(%arg0, %c0, %c16 : {{.*}}, index, index) outs(%arg2 : {{.*}})
    pto.tinsert ins(%src, %c0, %c16 : !src, index, index) outs(%dst : !dst)
    // CHECK: pto.tinsert ins(%arg0, %c0, %c16 : {{.*}}, index, index pre_quant %arg3 : i64) outs(%arg2 : {{.*}})
    pto.tinsert ins(%src, %c0, %c16 : !src, index, index pre_quant %word : i64) outs(%dst : !dst)
    // CHECK: pto.tinsert ins(%arg1, %c0, %c16 : {{.*}}, index, index) outs(%arg2 : {{.*}}) {tinsertMode = #pto.tinsert_mode<split2>}
    pto.tinsert ins(%part, %c0, %c16 : !part, index, index) outs(%dst : !dst) {tinsertMode = #pto.tinsert_mode<split2>}
    return
  }
}
