// RUN: ptopy compile %s --pto-arch=a5 --pto-backend=vpto --emit-vpto-llvm-ir | filecheck %s

// The end fits in 16 bits, but the step after the last trip does not.
// CHECK:     define void @kernel_mix_aiv(
// CHECK-NOT: phi i16
// CHECK:     icmp slt i64 %{{.*}}, 32767
func.func @kernel(%p: !pto.ptr<f32, ub>) attributes {pto.entry} {
  %zero = arith.constant 0 : index
  %step = arith.constant 64 : index
  %end = arith.constant 32767 : index
  pto.vecscope {
    %m = pto.pset_b32 "PAT_ALL" : !pto.mask<b32>
    scf.for %i = %zero to %end step %step {
      pto.psts %m, %p[%i], "NORM" : !pto.mask<b32>, !pto.ptr<f32, ub>, index
    }
  }
  return
}
