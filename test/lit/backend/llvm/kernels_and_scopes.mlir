// RUN: ptopy compile %s --cann-output-version=9.0.0 --emit-vpto-llvm-ir | filecheck %s
// RUN: ptopy compile %s --emit-vpto-llvm-dialect | filecheck %s --check-prefix=DIALECT

!f = !pto.vreg<64xf32>
!h = !pto.vreg<128xf16>
!m = !pto.mask<b32>
!p = !pto.ptr<f32, ub>

module attributes {pto.target_arch = "a5", pto.backend = "vpto"} {
  // CHECK:      ; ModuleID = 'ptoas.hivm.official.vector'
  // CHECK:      define void @"two halves_mix_aiv"(ptr addrspace(6) %0) #0 {
  // CHECK:        call i64 @llvm.hivm.SBITSET0(i64 %{{.*}}, i64 60)
  // CHECK:        icmp slt i64 %{{.*}}, 1
  // CHECK:        phi i16 [ 0,
  // CHECK:        call <64 x float> @llvm.hivm.vexp.x.v64f32(
  // CHECK:        add i64 %{{.*}}, 1
  // CHECK-NEXT:   br label %bb1, !llvm.loop ![[LOOP:[0-9]+]]
  // CHECK:      attributes #0 = { "target-cpu"="dav-c310-vec"
  // CHECK:      !{ptr @"two halves_mix_aiv", !"kernel", i32 1}
  // CHECK:      ![[NAME:[0-9]+]] = !{!"llvm.loop.aivector_scope"}
  // CHECK-NEXT: ![[LOOP]] = distinct !{![[LOOP]], ![[NAME]]}
  // CHECK:      ; ModuleID = 'ptoas.hivm.official.cube'
  // CHECK:      define void @"two halves_mix_aic"(
  // CHECK-NEXT: bb0:
  // CHECK-NEXT:   call void @llvm.hivm.BARRIER(i64 2)
  //
  // DIALECT:    module @ptoas.hivm.official.vector
  // DIALECT:    llvm.call @llvm.hivm.vexp.v64f32.x(
  // DIALECT:    llvm.br {{.*}} {hivm.loop = "llvm.loop.aivector_scope"}
  // DIALECT:    module @ptoas.hivm.official.cube
  func.func @"two halves"(%p: !p) attributes {pto.entry} {
    %zero = arith.constant 0 : index
    %step = arith.constant 64 : index
    %end = arith.constant 256 : index
    %count = arith.constant 200 : i32
    pto.section.vector {
      // The count that is left ties the trips together, so the scope goes around the loop.
      scf.for %i = %zero to %end step %step iter_args(%left = %count) -> i32 {
        %m, %rest = pto.plt_b32 %left : i32 -> !m, i32
        %x = pto.vlds %p[%i] : !p -> !f
        %y = pto.vexp %x, %m : !f, !m -> !f
        %z = pto.vcvt %y, %m {sat = "SAT"} : !f, !m -> !h
        pto.vsts %z, %p[%i], %m {dist = "NORM_B32"} : !h, !p, !m
        scf.yield %rest : i32
      }
    }
    pto.section.cube {
      pto.barrier <PIPE_M>
    }
    return
  }
}
