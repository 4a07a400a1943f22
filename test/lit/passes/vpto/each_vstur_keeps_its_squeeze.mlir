// RUN: ptopy-opt %s -p cse | filecheck %s

!f = !pto.vreg<64xf32>
!m = !pto.mask<b32>
!p = !pto.ptr<f32, ub>

module attributes {pto.target_arch = "a5"} {
  // CHECK:      pto.vsqz
  // CHECK-NEXT: pto.vstur
  // CHECK-NEXT: pto.vsqz
  // CHECK-NEXT: pto.vstur
  func.func @twice(%p: !p, %v: !f, %m: !m) {
    pto.vecscope {
      %s0 = pto.init_align : !pto.align
      %a = pto.vsqz %v, %m : !f, !m -> !f
      %s1 = pto.vstur %s0, %a, %p, "POST_UPDATE" : !pto.align, !f, !p -> !pto.align
      %b = pto.vsqz %v, %m : !f, !m -> !f
      %s2 = pto.vstur %s1, %b, %p, "POST_UPDATE" : !pto.align, !f, !p -> !pto.align
      pto.vstar %s2, %p : !pto.align, !p
    }
    return
  }
}
