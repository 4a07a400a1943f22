// RUN: ROUNDTRIP

module attributes {pto.target_arch = "a5"} {
  func.func @ops(%p: !pto.ptr<f32, ub>, %m: !pto.mask<b32>, %at: index) {
    // CHECK: pto.vecscope {
    pto.vecscope {
    // CHECK: pto.vlds %{{[^ ]+}}{{\[}}%{{[^ ]+}}] : !pto.ptr<f32, ub> -> !pto.vreg<64xf32>
    %a = pto.vlds %p[%at] : !pto.ptr<f32, ub> -> !pto.vreg<64xf32>
    // CHECK: pto.vlds %{{[^ ]+}}{{\[}}%{{[^ ]+}}] {dist = "BRC_B32"} : !pto.ptr<f32, ub> -> !pto.vreg<64xf32>, !pto.ptr<f32, ub>
    %b, %next = pto.vlds %p[%at] {dist = "BRC_B32"} : !pto.ptr<f32, ub> -> !pto.vreg<64xf32>, !pto.ptr<f32, ub>
    // CHECK: pto.vldsx2 %{{[^ ]+}}{{\[}}%{{[^ ]+}}], "DINTLV_B32" : !pto.ptr<f32, ub>, index -> !pto.vreg<64xf32>, !pto.vreg<64xf32>
    %even, %odd = pto.vldsx2 %p[%at], "DINTLV_B32" : !pto.ptr<f32, ub>, index -> !pto.vreg<64xf32>, !pto.vreg<64xf32>
    // CHECK: pto.vldas %{{[^ ]+}} : !pto.ptr<f32, ub> -> !pto.align
    %state = pto.vldas %p : !pto.ptr<f32, ub> -> !pto.align
    // CHECK: pto.vldus %{{[^ ]+}}, %{{[^ ]+}} : !pto.ptr<f32, ub>, !pto.align -> !pto.vreg<64xf32>, !pto.align
    %c, %later = pto.vldus %p, %state : !pto.ptr<f32, ub>, !pto.align -> !pto.vreg<64xf32>, !pto.align
    // CHECK: pto.vldus %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.ptr<f32, ub>, !pto.align, index -> !pto.vreg<64xf32>, !pto.align, !pto.ptr<f32, ub>
    %d, %last, %moved = pto.vldus %p, %later, %at : !pto.ptr<f32, ub>, !pto.align, index -> !pto.vreg<64xf32>, !pto.align, !pto.ptr<f32, ub>
    // CHECK: pto.mem_bar "VLD_VST"
    pto.mem_bar "VLD_VST"
    // CHECK: pto.vsts %{{[^ ]+}}, %{{[^ ]+}}{{\[}}%{{[^ ]+}}], %{{[^ ]+}} : !pto.vreg<64xf32>, !pto.ptr<f32, ub>, !pto.mask<b32>
    pto.vsts %a, %p[%at], %m : !pto.vreg<64xf32>, !pto.ptr<f32, ub>, !pto.mask<b32>
    // CHECK: pto.vsts %{{[^ ]+}}, %{{[^ ]+}}{{\[}}%{{[^ ]+}}], %{{[^ ]+}} {dist = "1PT_B32"} : !pto.vreg<64xf32>, !pto.ptr<f32, ub>, !pto.mask<b32> -> !pto.ptr<f32, ub>
    %after = pto.vsts %b, %next[%at], %m {dist = "1PT_B32"} : !pto.vreg<64xf32>, !pto.ptr<f32, ub>, !pto.mask<b32> -> !pto.ptr<f32, ub>
    // CHECK: pto.vstsx2 %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}{{\[}}%{{[^ ]+}}], "INTLV_B32", %{{[^ ]+}} : !pto.vreg<64xf32>, !pto.vreg<64xf32>, !pto.ptr<f32, ub>, index, !pto.mask<b32>
    pto.vstsx2 %even, %odd, %p[%at], "INTLV_B32", %m : !pto.vreg<64xf32>, !pto.vreg<64xf32>, !pto.ptr<f32, ub>, index, !pto.mask<b32>
    // CHECK: }
    }
    return
  }
}
