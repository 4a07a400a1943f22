// RUN: ROUNDTRIP

!a = !pto.tile_buf<left, 1x32xi8, slayout=row_major>
!b = !pto.tile_buf<right, 32x16xi8, slayout=col_major>
!c = !pto.tile_buf<acc, 1x16xi32, blayout=col_major, slayout=row_major, fractal=1024>
!bias = !pto.tile_buf<bias, 1x16xi32>
// CHECK-LABEL: @plain(
func.func @plain(%a: !a, %b: !b, %c: !c, %bias: !bias) {
  // CHECK: pto.tmatmul ins(%arg0, %arg1 : {{.*}}) outs(%arg2 : {{.*}})
  pto.tmatmul ins(%a, %b : !a, !b) outs(%c : !c)
  // CHECK: pto.tmatmul.acc ins(%arg2, %arg0, %arg1 : {{.*}}) outs(%arg2 : {{.*}}) {accPhase = #pto<acc_phase partial>}
  pto.tmatmul.acc ins(%c, %a, %b : !c, !a, !b) outs(%c : !c) {accPhase = #pto<acc_phase partial>}
  // CHECK: pto.tmatmul.bias ins(%arg0, %arg1, %arg3 : {{.*}}) outs(%arg2 : {{.*}})
  pto.tmatmul.bias ins(%a, %b, %bias : !a, !b, !bias) outs(%c : !c)
  // CHECK: pto.tgemv ins(%arg0, %arg1 : {{.*}}) outs(%arg2 : {{.*}})
  pto.tgemv ins(%a, %b : !a, !b) outs(%c : !c)
  // CHECK: pto.tgemv.acc ins(%arg2, %arg0, %arg1 : {{.*}}) outs(%arg2 : {{.*}}) {accPhase = #pto<acc_phase partial>}
  pto.tgemv.acc ins(%c, %a, %b : !c, !a, !b) outs(%c : !c) {accPhase = #pto<acc_phase partial>}
  // CHECK: pto.tgemv.bias ins(%arg0, %arg1, %arg3 : {{.*}}) outs(%arg2 : {{.*}})
  pto.tgemv.bias ins(%a, %b, %bias : !a, !b, !bias) outs(%c : !c)
  return
}

// -----

!a = !pto.tile_buf<left, 1x64xf8E4M3FN, blayout=col_major, slayout=row_major>
!sa = !pto.tile_buf<scaling, 1x2x!pto.f8E8M0, slayout=row_major, fractal=32>
!b = !pto.tile_buf<right, 64x32xf8E5M2, slayout=col_major>
!sb = !pto.tile_buf<scaling, 2x32x!pto.f8E8M0, blayout=col_major, slayout=col_major, fractal=32>
!c = !pto.tile_buf<acc, 1x32xf32, blayout=col_major, slayout=row_major, fractal=1024>
!bias = !pto.tile_buf<bias, 1x32xf32>
// CHECK-LABEL: @scaled(
module attributes {pto.target_arch = "a5"} {
  func.func @scaled(%a: !a, %sa: !sa, %b: !b, %sb: !sb, %c: !c, %bias: !bias) {
    // CHECK: pto.tget_scale_addr ins(%arg0 : {{.*}}) outs(%arg1 : {{.*}})
    pto.tget_scale_addr ins(%a : !a) outs(%sa : !sa)
    // CHECK: pto.tmatmul.mx ins(%arg0, %arg1, %arg2, %arg3 : {{.*}}) outs(%arg4 : {{.*}})
    pto.tmatmul.mx ins(%a, %sa, %b, %sb : !a, !sa, !b, !sb) outs(%c : !c)
    // CHECK: pto.tmatmul.mx.acc ins(%arg4, %arg0, %arg1, %arg2, %arg3 : {{.*}}) outs(%arg4 : {{.*}}) {accPhase = #pto<acc_phase partial>}
    pto.tmatmul.mx.acc ins(%c, %a, %sa, %b, %sb : !c, !a, !sa, !b, !sb) outs(%c : !c) {accPhase = #pto<acc_phase partial>}
    // CHECK: pto.tmatmul.mx.bias ins(%arg0, %arg1, %arg2, %arg3, %arg5 : {{.*}}) outs(%arg4 : {{.*}})
    pto.tmatmul.mx.bias ins(%a, %sa, %b, %sb, %bias : !a, !sa, !b, !sb, !bias) outs(%c : !c)
    // CHECK: pto.tgemv.mx ins(%arg0, %arg1, %arg2, %arg3 : {{.*}}) outs(%arg4 : {{.*}})
    pto.tgemv.mx ins(%a, %sa, %b, %sb : !a, !sa, !b, !sb) outs(%c : !c)
    // CHECK: pto.tgemv.mx.acc ins(%arg4, %arg0, %arg1, %arg2, %arg3 : {{.*}}) outs(%arg4 : {{.*}}) {accPhase = #pto<acc_phase partial>}
    pto.tgemv.mx.acc ins(%c, %a, %sa, %b, %sb : !c, !a, !sa, !b, !sb) outs(%c : !c) {accPhase = #pto<acc_phase partial>}
    // CHECK: pto.tgemv.mx.bias ins(%arg0, %arg1, %arg2, %arg3, %arg5 : {{.*}}) outs(%arg4 : {{.*}})
    pto.tgemv.mx.bias ins(%a, %sa, %b, %sb, %bias : !a, !sa, !b, !sb, !bias) outs(%c : !c)
    return
  }
}
