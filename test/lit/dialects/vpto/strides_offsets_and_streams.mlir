// RUN: ROUNDTRIP

module attributes {pto.target_arch = "a5"} {
  func.func @ops(%a: !pto.vreg<64xf32>, %i: !pto.vreg<64xi32>, %m: !pto.mask<b32>, %p: !pto.ptr<f32, ub>, %w: !pto.ptr<ui32, ub>, %t: !pto.align, %at: index, %h: i16, %k: i32) {
    %one = arith.constant 1 : index
    %two = arith.constant 2 : i32
    // CHECK: pto.vsldb %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.ptr<f32, ub>, i16, i16, !pto.mask<b32> -> !pto.vreg<64xf32>, !pto.ptr<f32, ub>
    %r0:2 = pto.vsldb %p, %h, %h, %m : !pto.ptr<f32, ub>, i16, i16, !pto.mask<b32> -> !pto.vreg<64xf32>, !pto.ptr<f32, ub>
    // CHECK: pto.vsstb %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.vreg<64xf32>, !pto.ptr<f32, ub>, i16, i16, !pto.mask<b32>
    pto.vsstb %a, %p, %h, %h, %m : !pto.vreg<64xf32>, !pto.ptr<f32, ub>, i16, i16, !pto.mask<b32>
    // CHECK: pto.vgather2 %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.ptr<f32, ub>, !pto.vreg<64xi32>, !pto.mask<b32> -> !pto.vreg<64xf32>
    %r2 = pto.vgather2 %p, %i, %m : !pto.ptr<f32, ub>, !pto.vreg<64xi32>, !pto.mask<b32> -> !pto.vreg<64xf32>
    // CHECK: pto.vgatherb %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.ptr<f32, ub>, !pto.vreg<64xi32>, !pto.mask<b32> -> !pto.vreg<64xf32>
    %r3 = pto.vgatherb %p, %i, %m : !pto.ptr<f32, ub>, !pto.vreg<64xi32>, !pto.mask<b32> -> !pto.vreg<64xf32>
    // CHECK: pto.vscatter %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.vreg<64xf32>, !pto.ptr<f32, ub>, !pto.vreg<64xi32>, !pto.mask<b32>
    pto.vscatter %a, %p, %i, %m : !pto.vreg<64xf32>, !pto.ptr<f32, ub>, !pto.vreg<64xi32>, !pto.mask<b32>
    // CHECK: pto.pldi %{{[^ ]+}}[%{{[a-z0-9_]+}}], "US" : !pto.ptr<f32, ub>, index -> !pto.mask<b32>, !pto.ptr<f32, ub>
    %r5:2 = pto.pldi %p[%one], "US" : !pto.ptr<f32, ub>, index -> !pto.mask<b32>, !pto.ptr<f32, ub>
    // CHECK: pto.psts %{{[^ ]+}}, %{{[^ ]+}}[%{{[a-z0-9_]+}}], "PK" : !pto.mask<b32>, !pto.ptr<f32, ub>, index -> !pto.ptr<f32, ub>
    %r6 = pto.psts %m, %p[%at], "PK" : !pto.mask<b32>, !pto.ptr<f32, ub>, index -> !pto.ptr<f32, ub>
    // CHECK: pto.uvld %{{[^ ]+}}[%{{[a-z0-9_]+}}] : !pto.ptr<f32, ub> -> !pto.vreg<64xf32>
    %r7 = pto.uvld %p[%at] : !pto.ptr<f32, ub> -> !pto.vreg<64xf32>
    // CHECK: pto.init_align : !pto.align
    %r8 = pto.init_align : !pto.align
    // CHECK: pto.vstus %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.align, i32, !pto.vreg<64xf32>, !pto.ptr<f32, ub> -> !pto.align, !pto.ptr<f32, ub>
    %r9:2 = pto.vstus %t, %k, %a, %p : !pto.align, i32, !pto.vreg<64xf32>, !pto.ptr<f32, ub> -> !pto.align, !pto.ptr<f32, ub>
    // CHECK: pto.vstur %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, "NO_POST_UPDATE" : !pto.align, !pto.vreg<64xf32>, !pto.ptr<f32, ub> -> !pto.align
    %r10 = pto.vstur %t, %a, %p, "NO_POST_UPDATE" : !pto.align, !pto.vreg<64xf32>, !pto.ptr<f32, ub> -> !pto.align
    // CHECK: pto.pstu %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.align, !pto.mask<b32>, !pto.ptr<ui32, ub> -> !pto.align, !pto.ptr<ui32, ub>
    %r11:2 = pto.pstu %t, %m, %w : !pto.align, !pto.mask<b32>, !pto.ptr<ui32, ub> -> !pto.align, !pto.ptr<ui32, ub>
    // CHECK: pto.vstas %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.align, !pto.ptr<f32, ub>, i32 -> !pto.ptr<f32, ub>
    %r12 = pto.vstas %t, %p, %k : !pto.align, !pto.ptr<f32, ub>, i32 -> !pto.ptr<f32, ub>
    // CHECK: pto.vstar %{{[^ ]+}}, %{{[^ ]+}} : !pto.align, !pto.ptr<f32, ub>
    pto.vstar %t, %p : !pto.align, !pto.ptr<f32, ub>
    // CHECK: pto.sprclr "AR"
    pto.sprclr "AR"
    // CHECK: pto.sprsti "AR", %{{[^ ]+}}[%{{[a-z0-9_]+}}] : !pto.ptr<ui32, ub>, i32 -> !pto.ptr<ui32, ub>
    %r15 = pto.sprsti "AR", %w[%two] : !pto.ptr<ui32, ub>, i32 -> !pto.ptr<ui32, ub>
    // CHECK: pto.mem_bar "VST_LD"
    pto.mem_bar "VST_LD"
    return
  }
}
