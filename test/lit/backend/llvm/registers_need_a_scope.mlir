// RUN: not ptopy compile %s --pto-arch=a5 --pto-backend=vpto --emit-vpto-llvm-ir 2>&1 | filecheck %s

func.func @kernel(%p: !pto.ptr<f32, ub>) attributes {pto.entry} {
  %zero = arith.constant 0 : index
  // CHECK: :6:{{.*}}'pto.pset_b32' op has no LLVM IR outside a pto.vecscope
  %m = pto.pset_b32 "PAT_ALL" : !pto.mask<b32>
  pto.wait_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
  pto.psts %m, %p[%zero], "NORM" : !pto.mask<b32>, !pto.ptr<f32, ub>, index
  return
}
