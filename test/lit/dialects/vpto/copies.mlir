// RUN: ROUNDTRIP

module attributes {pto.target_arch = "a5"} {
  func.func @ops(%g: !pto.ptr<f32, gm>, %p: !pto.ptr<f32, ub>, %l: !pto.ptr<f32, l1>, %n: i64, %x: f32, %no: i1) {
    // CHECK: pto.mte_gm_ub %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} nburst(%{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}) : !pto.ptr<f32, gm>, !pto.ptr<f32, ub>, i64, i64, i64, i64, i64
    pto.mte_gm_ub %g, %p, %n, %n nburst(%n, %n, %n) : !pto.ptr<f32, gm>, !pto.ptr<f32, ub>, i64, i64, i64, i64, i64
    // CHECK: pto.mte_gm_ub %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} nburst(%{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}) loop(%{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}) pad(%{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}) : !pto.ptr<f32, gm>, !pto.ptr<f32, ub>, i64, i64, i64, i64, i64, loop i64, i64, i64, pad f32, i64, i64
    pto.mte_gm_ub %g, %p, %n, %n nburst(%n, %n, %n) loop(%n, %n, %n) pad(%x, %n, %n) : !pto.ptr<f32, gm>, !pto.ptr<f32, ub>, i64, i64, i64, i64, i64, loop i64, i64, i64, pad f32, i64, i64
    // CHECK: pto.mte_ub_gm %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} nburst(%{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}) : !pto.ptr<f32, ub>, !pto.ptr<f32, gm>, i64, i64, i64, i64
    pto.mte_ub_gm %p, %g, %n nburst(%n, %n, %n) : !pto.ptr<f32, ub>, !pto.ptr<f32, gm>, i64, i64, i64, i64
    // CHECK: pto.mte_ub_gm %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} nburst(%{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}) l2_cache_ctl(%{{[^ ]+}}) loop(%{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}) loop(%{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}) : !pto.ptr<f32, ub>, !pto.ptr<f32, gm>, i64, i64, i64, i64, i64, loop i64, i64, i64, loop i64, i64, i64
    pto.mte_ub_gm %p, %g, %n nburst(%n, %n, %n) l2_cache_ctl(%n) loop(%n, %n, %n) loop(%n, %n, %n) : !pto.ptr<f32, ub>, !pto.ptr<f32, gm>, i64, i64, i64, i64, i64, loop i64, i64, i64, loop i64, i64, i64
    // CHECK: pto.mte_ub_ub %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} nburst(%{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}) : !pto.ptr<f32, ub>, !pto.ptr<f32, ub>, i64, i64, i64, i64
    pto.mte_ub_ub %p, %p, %n nburst(%n, %n, %n) : !pto.ptr<f32, ub>, !pto.ptr<f32, ub>, i64, i64, i64, i64
    // CHECK: pto.mte_ub_l1 %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} nburst(%{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}) : !pto.ptr<f32, ub>, !pto.ptr<f32, l1>, i64, i64, i64, i64
    pto.mte_ub_l1 %p, %l, %n nburst(%n, %n, %n) : !pto.ptr<f32, ub>, !pto.ptr<f32, l1>, i64, i64, i64, i64
    // CHECK: pto.mte_l1_ub %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} nburst(%{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}) : !pto.ptr<f32, l1>, !pto.ptr<f32, ub>, i64, i64, i64, i64
    pto.mte_l1_ub %l, %p, %n nburst(%n, %n, %n) : !pto.ptr<f32, l1>, !pto.ptr<f32, ub>, i64, i64, i64, i64
    // CHECK: pto.copy_ubuf_to_cbuf %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.ptr<f32, ub>, !pto.ptr<f32, l1>, i64, i64, i64, i64, i64
    pto.copy_ubuf_to_cbuf %p, %l, %n, %n, %n, %n, %n : !pto.ptr<f32, ub>, !pto.ptr<f32, l1>, i64, i64, i64, i64, i64
    // CHECK: pto.mte_gm_l1_frac %{{[^ ]+}}, %{{[^ ]+}}, dn2nz, shape(%{{[^ ]+}}, %{{[^ ]+}}), src_layout(%{{[^ ]+}}, %{{[^ ]+}}), dst_group(%{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}), ctrl(%{{[^ ]+}}, %{{[^ ]+}}) : !pto.ptr<f32, gm>, !pto.ptr<f32, l1>, dn2nz, shape i64, i64, src_layout(i64, i64), dst_group i64, i64, i64, i64, ctrl i64, i1
    pto.mte_gm_l1_frac %g, %l, dn2nz, shape(%n, %n), src_layout(%n, %n), dst_group(%n, %n, %n, %n), ctrl(%n, %no) : !pto.ptr<f32, gm>, !pto.ptr<f32, l1>, dn2nz, shape i64, i64, src_layout(i64, i64), dst_group i64, i64, i64, i64, ctrl i64, i1
    return
  }
}
