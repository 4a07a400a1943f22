// RUN: not ptopy check %examples/matmul_relu.mlir 2>&1 | filecheck %s
// RUN: ptopy-opt %examples/matmul_relu.mlir -p pto-lower | ptopy check - 2>&1 | filecheck %s --check-prefix=SYNCED

// CHECK: note: the input has no flags or barriers; {{.*}} --verify-sync
// SYNCED-NOT: note:
// SYNCED: 0 errors
