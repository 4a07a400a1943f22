// RUN: ROUNDTRIP

module attributes {pto.target_arch = "a5"} {
  func.func @ops(%p: !pto.ptr<f32, ub>, %w: !pto.ptr<ui32, ub>, %g: !pto.ptr<i32, gm>, %at: index, %k: i32, %n: i64, %no: i1, %x: f32) {
    // CHECK: pto.copy_gm_to_ubuf %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.ptr<i32, gm>, !pto.ptr<ui32, ub>, i64, i64, i64, i64, i64, i1, i64, i64, i64
    pto.copy_gm_to_ubuf %g, %w, %n, %n, %n, %n, %n, %no, %n, %n, %n : !pto.ptr<i32, gm>, !pto.ptr<ui32, ub>, i64, i64, i64, i64, i64, i1, i64, i64, i64
    // CHECK: pto.copy_ubuf_to_gm %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.ptr<ui32, ub>, !pto.ptr<i32, gm>, i64, i64, i64, i64, i64, i64
    pto.copy_ubuf_to_gm %w, %g, %n, %n, %n, %n, %n, %n : !pto.ptr<ui32, ub>, !pto.ptr<i32, gm>, i64, i64, i64, i64, i64, i64
    // CHECK: pto.set_loop2_stride_ubtoout %{{[^ ]+}}, %{{[^ ]+}} : i64, i64
    pto.set_loop2_stride_ubtoout %n, %n : i64, i64
    // CHECK: pto.set_mov_pad_val %{{[^ ]+}} : f32
    pto.set_mov_pad_val %x : f32
    // CHECK: pto.set_atomic_bf16
    pto.set_atomic_bf16
    // CHECK: pto.sbitset0 %{{[^ ]+}}, %{{[^ ]+}} : i64, i64 -> i64
    %r5 = pto.sbitset0 %n, %n : i64, i64 -> i64
    // CHECK: pto.ld_dev %{{[^ ]+}}[%{{[a-z0-9_]+}}] : !pto.ptr<i32, gm> -> i32
    %r6 = pto.ld_dev %g[%at] : !pto.ptr<i32, gm> -> i32
    // CHECK: pto.st_dev %{{[^ ]+}}, %{{[^ ]+}}[%{{[a-z0-9_]+}}] : !pto.ptr<i32, gm>, i32
    pto.st_dev %k, %g[%at] : !pto.ptr<i32, gm>, i32
    // CHECK: pto.dcci %{{[^ ]+}} "ENTIRE_DATA_CACHE", "CACHELINE_OUT" : !pto.ptr<i32, gm>
    pto.dcci %g "ENTIRE_DATA_CACHE", "CACHELINE_OUT" : !pto.ptr<i32, gm>
    // CHECK: pto.dcci %{{[^ ]+}} "SINGLE_CACHE_LINE" : !pto.ptr<f32, ub>
    pto.dcci %p "SINGLE_CACHE_LINE" : !pto.ptr<f32, ub>
    // CHECK: pto.dsb "DDR"
    pto.dsb "DDR"
    // CHECK: pto.barrier <PIPE_MTE3>
    pto.pipe_barrier "PIPE_MTE3"
    return
  }
}
