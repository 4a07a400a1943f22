// RUN: ROUNDTRIP

module attributes {pto.target_arch = "a5"} {
  func.func @ops(%a: !pto.vreg<64xf32>, %i: !pto.vreg<64xi32>, %s: !pto.vreg<128xui16>, %u: !pto.vreg<256xui8>, %m: !pto.mask<b32>, %b: !pto.mask<b8>, %p: !pto.ptr<f32, ub>, %w: !pto.ptr<ui32, ub>, %q: !pto.ptr<i16, ub>, %at: index, %h: i16, %k: i32, %n: i64) {
    // CHECK: pto.vsubcs %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.vreg<64xi32>, !pto.vreg<64xi32>, !pto.mask<b32>, !pto.mask<b32> -> !pto.vreg<64xi32>, !pto.mask<b32>
    %r0:2 = pto.vsubcs %i, %i, %m, %m : !pto.vreg<64xi32>, !pto.vreg<64xi32>, !pto.mask<b32>, !pto.mask<b32> -> !pto.vreg<64xi32>, !pto.mask<b32>
    // CHECK: pto.vmull %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.vreg<64xi32>, !pto.vreg<64xi32>, !pto.mask<b32> -> !pto.vreg<64xi32>, !pto.vreg<64xi32>
    %r1:2 = pto.vmull %i, %i, %m : !pto.vreg<64xi32>, !pto.vreg<64xi32>, !pto.mask<b32> -> !pto.vreg<64xi32>, !pto.vreg<64xi32>
    // CHECK: pto.vcbmax %{{[^ ]+}}, %{{[^ ]+}} : !pto.vreg<64xf32>, !pto.mask<b32> -> !pto.vreg<64xf32>, !pto.mask<b32>
    %r2:2 = pto.vcbmax %a, %m : !pto.vreg<64xf32>, !pto.mask<b32> -> !pto.vreg<64xf32>, !pto.mask<b32>
    // CHECK: pto.chistv2 %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.vreg<128xui16>, !pto.vreg<256xui8>, !pto.mask<b8>, i32 -> !pto.vreg<128xui16>
    %r3 = pto.chistv2 %s, %u, %b, %k : !pto.vreg<128xui16>, !pto.vreg<256xui8>, !pto.mask<b8>, i32 -> !pto.vreg<128xui16>
    // CHECK: pto.vselrv2 %{{[^ ]+}}, %{{[^ ]+}} : !pto.vreg<64xf32>, !pto.vreg<64xi32> -> !pto.vreg<64xf32>
    %r4 = pto.vselrv2 %a, %i : !pto.vreg<64xf32>, !pto.vreg<64xi32> -> !pto.vreg<64xf32>
    // CHECK: pto.vintlvv2 %{{[^ ]+}}, %{{[^ ]+}}, "HIGHER" : !pto.vreg<64xf32>, !pto.vreg<64xf32> -> !pto.vreg<64xf32>
    %r5 = pto.vintlvv2 %a, %a, "HIGHER" : !pto.vreg<64xf32>, !pto.vreg<64xf32> -> !pto.vreg<64xf32>
    // CHECK: pto.vzunpack %{{[^ ]+}}, %{{[^ ]+}} : !pto.vreg<256xui8> -> !pto.vreg<128xui16>
    %r6 = pto.vzunpack %u, %at : !pto.vreg<256xui8> -> !pto.vreg<128xui16>
    // CHECK: pto.pltm_b8 %{{[^ ]+}}, %{{[^ ]+}} : i16, i32 -> !pto.mask<b8>
    %r7 = pto.pltm_b8 %h, %k : i16, i32 -> !pto.mask<b8>
    // CHECK: pto.ppack %{{[^ ]+}}, "LOWER" : !pto.mask<b32> -> !pto.mask<b32>
    %r8 = pto.ppack %m, "LOWER" : !pto.mask<b32> -> !pto.mask<b32>
    // CHECK: pto.pdintlv_b32 %{{[^ ]+}}, %{{[^ ]+}} : !pto.mask<b32>, !pto.mask<b32> -> !pto.mask<b32>, !pto.mask<b32>
    %r9:2 = pto.pdintlv_b32 %m, %m : !pto.mask<b32>, !pto.mask<b32> -> !pto.mask<b32>, !pto.mask<b32>
    // CHECK: pto.vbitsort %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.ptr<f32, ub>, !pto.ptr<f32, ub>, !pto.ptr<ui32, ub>, index
    pto.vbitsort %p, %p, %w, %at : !pto.ptr<f32, ub>, !pto.ptr<f32, ub>, !pto.ptr<ui32, ub>, index
    // CHECK: pto.vmrgsort4 %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.ptr<f32, ub>, !pto.ptr<f32, ub>, !pto.ptr<f32, ub>, !pto.ptr<f32, ub>, !pto.ptr<f32, ub>, i64, i64
    pto.vmrgsort4 %p, %p, %p, %p, %p, %n, %n : !pto.ptr<f32, ub>, !pto.ptr<f32, ub>, !pto.ptr<f32, ub>, !pto.ptr<f32, ub>, !pto.ptr<f32, ub>, i64, i64
    // CHECK: pto.get_vms4_sr : i16, i16, i16, i16
    %r12:4 = pto.get_vms4_sr : i16, i16, i16, i16
    // CHECK: pto.vtranspose %{{[^ ]+}}, %{{[^ ]+}} : !pto.ptr<i16, ub>, !pto.ptr<i16, ub>
    pto.vtranspose %q, %q : !pto.ptr<i16, ub>, !pto.ptr<i16, ub>
    return
  }
}
