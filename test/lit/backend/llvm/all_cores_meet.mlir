// RUN: ptopy compile %s --emit-vpto-llvm-ir | filecheck %s

module attributes {pto.target_arch = "a5", pto.backend = "vpto"} {
  module attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    // CHECK-LABEL: define void @vector
    // CHECK: call void @llvm.hivm.BARRIER(i64 6)
    // CHECK-NEXT: call void @llvm.hivm.SET.INTRA.BLOCK.mode(i64 5, i64 12)
    // CHECK-NEXT: call void @llvm.hivm.WAIT.INTRA.BLOCK.mode(i64 0, i64 13)
    // CHECK-NEXT: call void @llvm.hivm.BARRIER(i64 6)
    // CHECK-NEXT: call void @llvm.hivm.SET.CROSS.CORE(i64 5, i64 3585)
    // CHECK-NEXT: call void @llvm.hivm.WAIT.FLAG.DEV.PIPE.IMM(i64 0, i64 14)
    // CHECK-NEXT: ret void
    func.func @vector() attributes {pto.entry} {
      pto.syncall() mode = #pto.sync_all_mode<hard>, core_type = #pto.sync_core_type<mix>
      pto.syncall() mode = #pto.sync_all_mode<hard>, core_type = #pto.sync_core_type<aiv_only>
      return
    }
  }
  module attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    // CHECK-LABEL: define void @cube
    // CHECK: call void @llvm.hivm.BARRIER(i64 6)
    // CHECK-NEXT: call void @llvm.hivm.WAIT.INTRA.BLOCK.mode(i64 0, i64 12)
    // CHECK-NEXT: call void @llvm.hivm.WAIT.INTRA.BLOCK.mode(i64 0, i64 28)
    // CHECK-NEXT: call void @llvm.hivm.SET.CROSS.CORE(i64 10, i64 2817)
    // CHECK-NEXT: call void @llvm.hivm.WAIT.FLAG.DEV.PIPE.IMM(i64 0, i64 11)
    // CHECK-NEXT: call void @llvm.hivm.SET.INTRA.BLOCK.mode(i64 0, i64 13)
    // CHECK-NEXT: call void @llvm.hivm.SET.INTRA.BLOCK.mode(i64 0, i64 29)
    // CHECK-NEXT: call void @llvm.hivm.BARRIER(i64 6)
    // CHECK-NEXT: ret void
    func.func @cube() attributes {pto.entry} {
      pto.syncall() mode = #pto.sync_all_mode<hard>, core_type = #pto.sync_core_type<mix>
      pto.syncall() mode = #pto.sync_all_mode<hard>, core_type = #pto.sync_core_type<aiv_only>
      return
    }
  }
}
