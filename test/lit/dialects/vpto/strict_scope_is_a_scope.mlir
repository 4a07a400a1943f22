// RUN: ROUNDTRIP

module attributes {pto.target_arch = "a5"} {
  // CHECK:      @twice(%[[P:.*]]: !pto.ptr<f32, ub>, %[[AT:.*]]: index)
  // CHECK-NEXT: pto.vecscope {
  // CHECK-NEXT:   pto.vlds %[[P]][%[[AT]]]
  // CHECK:      pto.vecscope {
  // CHECK-NEXT:   pto.vlds %[[P]][%[[AT]]]
  func.func @twice(%p: !pto.ptr<f32, ub>, %at: index) {
    pto.strict_vecscope(%at, %p) {
    ^bb0(%i: index, %q: !pto.ptr<f32, ub>):
      %v = pto.vlds %q[%i] : !pto.ptr<f32, ub> -> !pto.vreg<64xf32>
    } : (index, !pto.ptr<f32, ub>) -> ()
    pto.strict_vecscope(%at, %p) {
    ^bb0(%i: index, %q: !pto.ptr<f32, ub>):
      %v = pto.vlds %q[%i] : !pto.ptr<f32, ub> -> !pto.vreg<64xf32>
    } : (index, !pto.ptr<f32, ub>) -> ()
    return
  }
}
