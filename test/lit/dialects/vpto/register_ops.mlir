// RUN: ROUNDTRIP

module attributes {pto.target_arch = "a5"} {
  func.func @ops(%a: !pto.vreg<64xf32>, %h: !pto.vreg<128xf16>, %i: !pto.vreg<64xi32>, %s: !pto.vreg<128xi16>, %m: !pto.mask<b32>, %n: !pto.mask<b16>, %x: f32, %k: i32, %at: index) {
    // CHECK: pto.pset_b32 "PAT_ALL" : !pto.mask<b32>
    %all = pto.pset_b32 "PAT_ALL" : !pto.mask<b32>
    // CHECK: pto.pge_b16 "PAT_VL12" : !pto.mask<b16>
    %some = pto.pge_b16 "PAT_VL12" : !pto.mask<b16>
    // CHECK: pto.plt_b32 %{{[^ ]+}} : i32 -> !pto.mask<b32>, i32
    %tail, %rest = pto.plt_b32 %k : i32 -> !pto.mask<b32>, i32
    // CHECK: pto.pand %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.mask<b32>, !pto.mask<b32>, !pto.mask<b32> -> !pto.mask<b32>
    %both = pto.pand %all, %tail, %m : !pto.mask<b32>, !pto.mask<b32>, !pto.mask<b32> -> !pto.mask<b32>
    // CHECK: pto.pbitcast %{{[^ ]+}} : !pto.mask<b16> -> !pto.mask<b32>
    %cast = pto.pbitcast %some : !pto.mask<b16> -> !pto.mask<b32>
    // CHECK: pto.vexp %{{[^ ]+}}, %{{[^ ]+}} : !pto.vreg<64xf32>, !pto.mask<b32> -> !pto.vreg<64xf32>
    %exp = pto.vexp %a, %m : !pto.vreg<64xf32>, !pto.mask<b32> -> !pto.vreg<64xf32>
    // CHECK: pto.vadd %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.vreg<64xf32>, !pto.vreg<64xf32>, !pto.mask<b32> -> !pto.vreg<64xf32>
    %sum = pto.vadd %a, %exp, %m : !pto.vreg<64xf32>, !pto.vreg<64xf32>, !pto.mask<b32> -> !pto.vreg<64xf32>
    // CHECK: pto.vmuls %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.vreg<64xf32>, f32, !pto.mask<b32> -> !pto.vreg<64xf32>
    %scaled = pto.vmuls %a, %x, %m : !pto.vreg<64xf32>, f32, !pto.mask<b32> -> !pto.vreg<64xf32>
    // CHECK: pto.vmula %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.vreg<64xf32>, !pto.vreg<64xf32>, !pto.vreg<64xf32>, !pto.mask<b32> -> !pto.vreg<64xf32>
    %fused = pto.vmula %a, %sum, %scaled, %m : !pto.vreg<64xf32>, !pto.vreg<64xf32>, !pto.vreg<64xf32>, !pto.mask<b32> -> !pto.vreg<64xf32>
    // CHECK: pto.vcmps %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, "lt" : !pto.vreg<64xf32>, f32, !pto.mask<b32> -> !pto.mask<b32>
    %less = pto.vcmps %a, %x, %m, "lt" : !pto.vreg<64xf32>, f32, !pto.mask<b32> -> !pto.mask<b32>
    // CHECK: pto.vdup %{{[^ ]+}}, %{{[^ ]+}} {position = "HIGHEST"} : !pto.vreg<64xf32>, !pto.mask<b32> -> !pto.vreg<64xf32>
    %last = pto.vdup %a, %m {position = "HIGHEST"} : !pto.vreg<64xf32>, !pto.mask<b32> -> !pto.vreg<64xf32>
    // CHECK: pto.vci %{{[^ ]+}} {order = "DESC"} : i32 -> !pto.vreg<64xi32>
    %down = pto.vci %k {order = "DESC"} : i32 -> !pto.vreg<64xi32>
    // CHECK: pto.vcadd %{{[^ ]+}}, %{{[^ ]+}} : !pto.vreg<128xi16>, !pto.mask<b16> -> !pto.vreg<64xi32>
    %wide = pto.vcadd %s, %n : !pto.vreg<128xi16>, !pto.mask<b16> -> !pto.vreg<64xi32>
    // CHECK: pto.vcvt %{{[^ ]+}}, %{{[^ ]+}} {part = "ODD", rnd = "R", sat = "SAT"} : !pto.vreg<64xf32>, !pto.mask<b32> -> !pto.vreg<128xf16>
    %half = pto.vcvt %a, %m {part = "ODD", rnd = "R", sat = "SAT"} : !pto.vreg<64xf32>, !pto.mask<b32> -> !pto.vreg<128xf16>
    // CHECK: pto.vmulscvt %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, "A", "EVEN" : !pto.vreg<64xf32>, f32, !pto.mask<b32> -> !pto.vreg<128xf16>
    %even = pto.vmulscvt %a, %x, %m, "A", "EVEN" : !pto.vreg<64xf32>, f32, !pto.mask<b32> -> !pto.vreg<128xf16>
    // CHECK: pto.vexpdif %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, "ODD" : !pto.vreg<128xf16>, !pto.vreg<128xf16>, !pto.mask<b16> -> !pto.vreg<64xf32>
    %diff = pto.vexpdif %h, %half, %n, "ODD" : !pto.vreg<128xf16>, !pto.vreg<128xf16>, !pto.mask<b16> -> !pto.vreg<64xf32>
    // CHECK: pto.vtrc %{{[^ ]+}}, %{{[^ ]+}}, "F" : !pto.vreg<64xf32>, !pto.mask<b32> -> !pto.vreg<64xf32>
    %floor = pto.vtrc %a, %m, "F" : !pto.vreg<64xf32>, !pto.mask<b32> -> !pto.vreg<64xf32>
    // CHECK: pto.vpack %{{[^ ]+}}, "LOWER" : !pto.vreg<64xi32> -> !pto.vreg<128xui16>
    %packed = pto.vpack %i, "LOWER" : !pto.vreg<64xi32> -> !pto.vreg<128xui16>
    // CHECK: pto.vsunpack %{{[^ ]+}}, %{{[^ ]+}} : !pto.vreg<128xi16> -> !pto.vreg<64xi32>
    %spread = pto.vsunpack %s, %at : !pto.vreg<128xi16>, index -> !pto.vreg<64xi32>
    // CHECK: pto.vintlv %{{[^ ]+}}, %{{[^ ]+}} : !pto.vreg<64xf32>, !pto.vreg<64xf32> -> !pto.vreg<64xf32>, !pto.vreg<64xf32>
    %low, %high = pto.vintlv %a, %sum : !pto.vreg<64xf32>, !pto.vreg<64xf32> -> !pto.vreg<64xf32>, !pto.vreg<64xf32>
    // CHECK: pto.vmi.create_mask %{{[^ ]+}} : index -> !pto.vmi.mask<100xpred>
    %logical = pto.vmi.create_mask %at : index -> !pto.vmi.mask<100xpred>
    return
  }
}
