// RUN: ptopy-opt %s --split-input-file --verify-diagnostics -p pto-split-backend-container | filecheck %s

// CHECK:      module @front attributes {pto.backend = "emitc", pto.target_arch = "a5", user.tag = 2 : i64} {
// CHECK:      module attributes {pto.backend = "vpto", pto.kernel_kind = #pto.kernel_kind<cube>, pto.target_arch = "a5", user.tag = 1 : i64} {
// CHECK-NEXT:   func.func @nested_twice() {
// CHECK:      module attributes {pto.backend = "emitc", pto.kernel_kind = #pto.kernel_kind<vector>,
// CHECK-NEXT:   func.func @guarded() attributes {pto.kernel_kind = #pto.kernel_kind<vector>}
module attributes {pto.target_arch = "a5", user.tag = 1} {
  module @front attributes {user.tag = 2} {
  }
  module attributes {pto.backend = "VPTO"} {
    module attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
      func.func @nested_twice() {
        return
      }
    }
  }
  module attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    func.func @guarded() {
      return
    }
  }
}

// -----

// CHECK:      func.func @scale_f32(%arg0: f32) -> f32 attributes {pto.ptodsl.logical_name = "scale", pto.visibility = "external"} {
// CHECK-NEXT:   call @scale(%arg0)
// CHECK:      func.func private @scale(%arg0: f32) -> f32 {
// CHECK-NEXT:   arith.mulf
// CHECK:      func.func @launch_v2() attributes {pto.entry,
// CHECK-NEXT:   call @launch_1()
// CHECK:      func.func private @launch_1() {
// CHECK-NEXT:   pto.barrier
module {
  module {
    func.func @scale_f32(%v: f32) -> f32 attributes {pto.ptodsl.logical_name = "scale", pto.visibility = "external"} {
      %square = arith.mulf %v, %v : f32
      return %square : f32
    }
    func.func private @launch() {
      return
    }
    func.func @launch_v2() attributes {pto.entry, pto.ptodsl.logical_name = "launch"} {
      pto.barrier <PIPE_ALL>
      return
    }
  }
}

// -----

// CHECK:      module attributes {pto.backend = "emitc"} {
// CHECK-NEXT:   module attributes {pto.backend = "emitc"} {
// CHECK-NEXT:     func.func @never_dropped
// CHECK:        module attributes {pto.backend = "emitc", pto.retargeted_from = "vpto"} {
module attributes {pto.backend = "emitc"} {
  func.func @never_dropped() {
    return
  }
  // expected-warning @below {{retargets it to emitc}}
  module attributes {pto.backend = "vpto"} {
  }
}
// EXAMPLE: pto-split-backend-container
