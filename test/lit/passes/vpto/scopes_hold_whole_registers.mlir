// RUN: ptopy-opt %s -p pto-infer-vpto-vecscope | filecheck %s

!f = !pto.vreg<64xf32>
!m = !pto.mask<b32>
!p = !pto.ptr<f32, ub>

module attributes {pto.target_arch = "a5"} {
  // CHECK-LABEL: @apart
  // CHECK:      arith.constant
  // CHECK-NEXT: pto.vecscope {
  // CHECK-NEXT:   pto.pset_b32
  // CHECK-NEXT:   pto.vlds
  // CHECK-NEXT:   pto.vsts
  // CHECK-NEXT: }
  // CHECK-NEXT: scf.for
  // CHECK-NEXT:   pto.vecscope {
  // CHECK-NEXT:     pto.vlds
  func.func @apart(%p: !p, %q: !p, %n: index) {
    %all = pto.pset_b32 "PAT_ALL" : !m
    %at = arith.constant 64 : index
    %a = pto.vlds %p[%at] : !p -> !f
    pto.vsts %a, %q[%at], %all : !f, !p, !m
    scf.for %i = %at to %n step %at {
      %b = pto.vlds %q[%i] : !p -> !f
      %few = pto.pset_b32 "PAT_VL8" : !m
      pto.vsts %b, %p[%i], %few : !f, !p, !m
    }
    return
  }

  // CHECK-LABEL: @across_a_flag
  // CHECK-NOT: pto.vecscope
  func.func @across_a_flag(%p: !p, %at: index) {
    %all = pto.pset_b32 "PAT_ALL" : !m
    pto.wait_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
    %a = pto.vlds %p[%at] : !p -> !f
    pto.vsts %a, %p[%at], %all : !f, !p, !m
    return
  }
}
// EXAMPLE: pto-infer-vpto-vecscope
