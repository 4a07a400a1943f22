// RUN: ptopy-opt %s -p 'builtin.module(func.func(canonicalize))' | filecheck %s --check-prefix=TOP
// RUN: ptopy-opt %s --pass-pipeline='builtin.module(builtin.module(func.func(canonicalize, cse)))' | filecheck %s --check-prefix=CHILD
// RUN: ptopy-opt %s --canonicalize --cse --mlir-print-ir-before=cse --mlir-print-ir-after-all --timing -o %t 2>&1 | filecheck %s --check-prefix=DUMP
// RUN: ptopy-opt %s -p 'any(cse)' | filecheck %s --check-prefix=ANY
// RUN: ptopy-opt %s -p 'builtin.module(any(cse))' | filecheck %s --check-prefix=ANY
// RUN: ptopy-opt %s -p 'builtin.module(any(any(cse)))' | filecheck %s --check-prefix=CHILD
// RUN: ptopy-opt --list-passes | filecheck %s --check-prefix=LIST

// TOP:        @top
// TOP-NEXT:   return
// TOP:        @child
// TOP-NEXT:   arith.constant
// CHILD:      @top
// CHILD-NEXT: arith.constant
// CHILD:      @child
// CHILD-NEXT: return
// ANY:        @top
// ANY-NEXT:   return
// ANY:        @child
// ANY-NEXT:   return
// DUMP:       IR Dump After Canonicalizer (canonicalize)
// DUMP:       IR Dump Before CSE (cse)
// DUMP:       IR Dump After CSE (cse)
// DUMP:       ms {{.*}} canonicalize
// LIST:       cse Merge equal ops
// LIST:       pto-lower The whole pipeline.
func.func @top() {
  %unused = arith.constant 1 : i32
  return
}
module {
  func.func @child() {
    %unused = arith.constant 1 : i32
    return
  }
}
