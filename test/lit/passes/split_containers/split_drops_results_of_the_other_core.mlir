// RUN: ptopy-opt %s -p vpto-split-cv-module | filecheck %s

// CHECK:      module attributes {pto.kernel_kind = #pto.kernel_kind<cube>}
// CHECK-NEXT: func.func @kernel
// CHECK-NEXT:   pto.barrier <PIPE_M>
// CHECK-NEXT:   return
func.func private @on_vector(%s: f32) -> f32 attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  return %s : f32
}
func.func @kernel(%p: !pto.ptr<f32>, %s: f32, %n: index) attributes {pto.entry} {
  %v = call @on_vector(%s) : (f32) -> f32
  %twice = arith.addf %v, %v : f32
  pto.section.cube {
    pto.barrier <PIPE_M>
  }
  pto.section.vector {
    pto.store_scalar %twice, %p[%n] : !pto.ptr<f32>, f32
  }
  return
}
