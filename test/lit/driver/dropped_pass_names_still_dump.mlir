// RUN: ptopy compile %s --mlir-print-ir-after=pto-materialize-tile-handles 2>&1 | filecheck %s

// CHECK: IR Dump After pto-resolve-buffer-select
func.func @empty() {
  return
}
