// RUN: ROUNDTRIP
// RUN: ptopy-opt %s -t cpp | filecheck %s --check-prefix=CPP

func.func @fences(%p: !pto.ptr<i32>, %view: !pto.partition_tensor_view<8xi32>) {
  // CHECK: pto.cmo.cacheinvalid all #pto.address_space<gm>
  // CPP: dcci((__gm__ void*)0, cache_line_t::ENTIRE_DATA_CACHE);
  pto.cmo.cacheinvalid all #pto.address_space<gm>
  // CHECK: pto.cmo.cacheinvalid %arg0 single_cache_line : !pto.ptr<i32, gm>
  // CPP: dcci((__gm__ void*)p, cache_line_t::SINGLE_CACHE_LINE);
  pto.cmo.cacheinvalid %p single_cache_line : !pto.ptr<i32>
  // CPP: dcci((__gm__ void*)view.data(), cache_line_t::SINGLE_CACHE_LINE);
  pto.cmo.cacheinvalid %view single_cache_line : !pto.partition_tensor_view<8xi32>
  // CPP: __DAV_CUBE__
  // CPP-NEXT: pipe_barrier(PIPE_MTE2);
  // CPP-NEXT: pipe_barrier(PIPE_MTE3);
  // CPP-NEXT: pipe_barrier(PIPE_FIX);
  // CPP-NEXT: dsb(DSB_DDR);
  pto.section.cube {
    // CHECK: pto.fence.barrier_all <gm>
    pto.fence.barrier_all #pto.fence_scope<gm>
  }
  // CPP: set_vector_mask
  // CPP-NEXT: pipe_barrier(PIPE_ALL);
  // CPP-NEXT: dsb(DSB_DDR);
  pto.section.vector {
    pto.fence.barrier_all <all>
  }
  return
}

func.func @casts(%p: !pto.ptr<f32>, %low: i32, %i: index) -> i32 {
  // CHECK: %0 = pto.ptrtoint %arg0 : <f32, gm> -> i64
  // CPP: int64_t address = (int64_t)p;
  %address = pto.ptrtoint %p : !pto.ptr<f32> -> i64
  // CHECK: %1 = pto.inttoptr %0 : i64 -> <i16, gm>
  // CPP: __gm__ int16_t* halves = (__gm__ int16_t*)address;
  %halves = pto.inttoptr %address : i64 -> !pto.ptr<i16>
  // CHECK: %2 = pto.castptr %arg1 : i32 -> !pto.ptr<i16, ub>
  // CPP: __ubuf__ int16_t* {{local.*}} = (__ubuf__ int16_t*)(uint64_t)(uint32_t)low;
  %local = pto.castptr %low : i32 -> !pto.ptr<i16, ub>
  // CHECK: %3 = pto.load %1[%arg2] : <i16, gm> -> i16
  // CPP: int16_t x = halves[i];
  %x = pto.load %halves[%i] : !pto.ptr<i16> -> i16
  // CHECK: pto.store %3, %2[%arg2] : <i16, ub>, i16
  // CPP: [i] = x;
  pto.store %x, %local[%i] : !pto.ptr<i16, ub>, i16
  // CPP: int32_t back = (int32_t)(uint64_t)local
  %back = pto.castptr %local : !pto.ptr<i16, ub> -> i32
  return %back : i32
}
