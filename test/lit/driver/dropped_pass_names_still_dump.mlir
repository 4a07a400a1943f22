// RUN: ptopy compile %s --mlir-print-ir-after=pto-materialize-tile-handles 2>&1 | filecheck %s

// CHECK: IR Dump After PTOMaterializeTileHandles (pto-materialize-tile-handles)
func.func @empty() {
  return
}
