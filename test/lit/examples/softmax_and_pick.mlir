// RUN: rm -rf %t && ptopy compile %examples/softmax_and_pick.mlir --enable-insert-sync --out-dir %t 2>&1 | not grep .
// RUN: filecheck %s --check-prefix=CPP < %t/softmax_and_pick/unit0_launcher.cpp
// RUN: filecheck %s --check-prefix=UNIT < %t/softmax_and_pick/unit1_rows.mlir
// RUN: filecheck %s --check-prefix=LLVM < %t/softmax_and_pick/unit1_rows.ll
// RUN: ptopy compile %examples/softmax_and_pick.mlir --enable-insert-sync --pto-backend=vpto --emit-vpto | ptopy check - | filecheck %s
// RUN: ptopy compile %examples/softmax_and_pick.mlir --enable-insert-sync --emit-pto-ir | ptopy check - | filecheck %s

// CPP:      extern "C" __global__ AICORE void softmax_and_pick(
// CPP:      softmax_of_rows(

// UNIT-NOT: tile_buf
// UNIT:     pto.mte_gm_ub
// UNIT:     pto.vcmax
// UNIT:     pto.vexp
// UNIT:     pto.mte_ub_gm
// UNIT-NOT: tile_buf

// LLVM:     define linkonce_odr simt_entry void @pick(
// LLVM:     define void @softmax_of_rows(
// LLVM:     @llvm.hivm.MOV.OUT.TO.UB
// LLVM:     @llvm.hivm.vexp
// LLVM:     call simt_entry void @pick(

// CHECK:    0 errors, 0 warnings
