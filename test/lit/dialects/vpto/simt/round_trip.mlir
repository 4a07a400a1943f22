// RUN: ROUNDTRIP

module attributes {pto.target_arch = "a5"} {
  func.func private @threads(%g: !pto.ptr<i32, gm>, %u: !pto.ptr<vector<2xf16>, ub>, %f: f32, %i: index) attributes {pto.simt_entry, pto.simt_max_threads = 256 : i32} {
    // CHECK: pto.resume {slot = 2 : i64} : i64
    %kept = pto.resume {slot = 2 : i64} : i64
    // CHECK: pto.get_tid_y : i32
    %t = pto.get_tid_y : i32
    // CHECK: pto.get_clock64 : i64
    %now = pto.get_clock64 : i64
    // CHECK: arith.constant true
    %yes = arith.constant true
    // CHECK: pto.vote_ballot %{{[^ ]+}} : i1 -> i32
    %bits = pto.vote_ballot %yes : i1 -> i32
    // CHECK: arith.constant dense<[1.000000e+00, 2.000000e+00]> : vector<2xf16>
    %pair = arith.constant dense<[1.000000e+00, 2.000000e+00]> : vector<2xf16>
    // CHECK: pto.shuffle_down %{{[^ ]+}}, %{{[^ ]+}} {bound = 3 : i32, width = 8 : i32} : vector<2xf16>, i32 -> vector<2xf16>
    %moved = pto.shuffle_down %pair, %t {bound = 3 : i32, width = 8 : i32} : vector<2xf16>, i32 -> vector<2xf16>
    // CHECK: pto.redux_max %{{[^ ]+}} unsigned : i32 -> i32
    %most = pto.redux_max %t unsigned : i32 -> i32
    // CHECK: pto.redux_add %{{[^ ]+}} : f32 -> f32
    %sum = pto.redux_add %f : f32 -> f32
    // CHECK: pto.ldg %{{[^[]+}}[%{{[a-z0-9]+}}] : !pto.ptr<i32, gm> -> i32
    %a = pto.ldg %g[%i] : !pto.ptr<i32, gm> -> i32
    // CHECK: pto.ldg %{{[^[]+}}[%{{[a-z0-9]+}}] l1cache(uncache) l2cache(nmpref) : !pto.ptr<i32, gm>, i32 -> i32
    %b = pto.ldg %g[%t] l1cache(uncache) l2cache(nmpref) : !pto.ptr<i32, gm>, i32 -> i32
    // CHECK: pto.stg %{{[^ ]+}}, %{{[^[]+}}[%{{[a-z0-9]+}}] l2cache(wtsred) : !pto.ptr<i32, gm>, i32
    pto.stg %a, %g[%i] l2cache(wtsred) : !pto.ptr<i32, gm>, i32
    // CHECK: pto.atomic_min %{{[^ ]+}}, %{{[^ ]+}} l2cache(naci) unsigned : !pto.ptr<i32, gm>, i32 -> i32
    %c = pto.atomic_min %g, %t l2cache(naci) unsigned : !pto.ptr<i32, gm>, i32 -> i32
    // CHECK: pto.atomic_cas %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : !pto.ptr<vector<2xf16>, ub>, vector<2xf16> -> vector<2xf16>
    %d = pto.atomic_cas %u, %pair, %moved : !pto.ptr<vector<2xf16>, ub>, vector<2xf16> -> vector<2xf16>
    // CHECK: pto.fma %{{[^ ]+}}, %{{[^ ]+}}, %{{[^ ]+}} : vector<2xf16>, vector<2xf16>, vector<2xf16> -> vector<2xf16>
    %e = pto.fma %pair, %pair, %d : vector<2xf16>, vector<2xf16>, vector<2xf16> -> vector<2xf16>
    // CHECK: pto.mulhi %{{[^ ]+}}, %{{[^ ]+}} signed : i32, i32 -> i32
    %h = pto.mulhi %a, %b signed : i32, i32 -> i32
    // CHECK: pto.convert %{{[^ ]+}} round(z) sat unsigned : f32 -> i64
    %k = pto.convert %f round(z) sat unsigned : f32 -> i64
    // CHECK: pto.convert %{{[^ ]+}} round(a) nosat : vector<2xf16> -> !pto.hif8x2
    %m = pto.convert %e round(a) nosat : vector<2xf16> -> !pto.hif8x2
    // CHECK: arith.fptosi %{{[^ ]+}} : vector<2xf16> to vector<2xi32>
    %w = arith.fptosi %e : vector<2xf16> to vector<2xi32>
    // CHECK: math.exp %{{[^ ]+}} : f32
    %x = math.exp %f : f32
    // CHECK: llvm.alloca %{{[^ ]+}} x f16 : (i32) -> !llvm.ptr
    %own = llvm.alloca %t x f16 : (i32) -> !llvm.ptr
    // CHECK: llvm.getelementptr %{{[^[]+}}[%{{[a-z0-9]+}}] : (!llvm.ptr, i32) -> !llvm.ptr, f16
    %at = llvm.getelementptr %own[%t] : (!llvm.ptr, i32) -> !llvm.ptr, f16
    // CHECK: llvm.extractelement %{{[^[]+}}[%{{[^ ]+}} : i32] : vector<2xf16>
    %lane = llvm.extractelement %e[%t : i32] : vector<2xf16>
    // CHECK: llvm.store %{{[^ ]+}}, %{{[^ ]+}} : f16, !llvm.ptr
    llvm.store %lane, %at : f16, !llvm.ptr
    // CHECK: llvm.mlir.poison : vector<2xf16>
    %none = llvm.mlir.poison : vector<2xf16>
    // CHECK: llvm.insertelement %{{[^ ]+}}, %{{[^[]+}}[%{{[^ ]+}} : i32] : vector<2xf16>
    %one = llvm.insertelement %lane, %none[%t : i32] : vector<2xf16>
    // CHECK: pto.threadfence
    pto.threadfence
    // CHECK: pto.keep %{{[^ ]+}} {slot = 2 : i64} : i64
    pto.keep %k {slot = 2 : i64} : i64
    // CHECK: pto.syncthreads
    pto.syncthreads
    return
  }

  // CHECK-LABEL: @newer_spellings
  func.func private @newer_spellings(%g: !pto.ptr<f32, gm>, %i: index, %t: i32) attributes {pto.simt_entry} {
    // CHECK: pto.ldg %{{.*}} : !pto.ptr<f32, gm> -> f32
    %f = pto.ldg %g[%i] : !pto.ptr<f32, gm>, index -> f32
    // CHECK: pto.redux_min %{{[^ ]+}} signed : i32 -> i32
    %least = pto.redux_mini %t signed : i32 -> i32
    // CHECK: pto.convert %{{[^ ]+}} round(z) sat signed : f32 -> i32
    %whole = pto.ftoi %f signed sat : f32 -> i32
    // CHECK: pto.convert %{{[^ ]+}} round(c) nosat : f32 -> f16
    %half = pto.ftof %f round(c) : f32 -> f16
    return
  }
}
