// RUN: ptopy compile %s --pto-arch=a5 --pto-backend=vpto --emit-vpto-llvm-ir | filecheck %s

// CHECK:      define void @kernel_mix_aiv(
// CHECK:        call void @llvm.hivm.store.vfsimt.info(i64 4295098624)
// CHECK-NEXT:   call simt_entry void @kernel_simt_0(
// CHECK:      define linkonce_odr simt_entry void @kernel_simt_0({{.*}} !annotation !{{.*}} !annotation
// CHECK:        call i32 @llvm.hivm.tpe.get.BLOCK.IDX()
// CHECK:        call { i32, i64 } asm sideeffect "", "={TPER4},={TPERL3},0,1"(i32 %{{.*}}, i64 %{{.*}})
// CHECK:      define linkonce_odr simt_entry void @kernel_simt_1(
// CHECK:        %[[WORD:.*]] = call i32 asm sideeffect "", "={TPER4}"()
// CHECK-NEXT:   %[[BITS:.*]] = trunc i32 %[[WORD]] to i16
// CHECK-NEXT:   bitcast i16 %[[BITS]] to half
// CHECK:        call void @llvm.hivm.sync.workitems()
// CHECK:      !"kernel_with_simt"
// CHECK:      distinct !{null, !"simt-max-threads", i32 512}
// CHECK:      distinct !{null, !"simt-max-registers", i32 64}
func.func @kernel(%p: !pto.ptr<f16, ub>, %h: f16) attributes {pto.entry} {
  %zero = arith.constant 0 : index
  pto.section.simt<<<256, 2, 1>>> {
    %block = pto.get_block_idx
    pto.keep %h {slot = 0 : i64} : f16
    pto.keep %block {slot = 2 : i64} : i64
  }
  pto.section.simt<<<256, 2, 1>>> {
    %kept = pto.resume {slot = 0 : i64} : f16
    pto.syncthreads
    pto.store %kept, %p[%zero] : !pto.ptr<f16, ub>, f16
  }
  return
}
