// RUN: ptopy-opt %s -p vpto-split-cv-module | filecheck %s

// The entry has no Cube section, but Cube must reach @both. @on_vector has no Cube copy to link to.
// CHECK:      func.func @kernel
// CHECK-NEXT:   pto.barrier <PIPE_MTE2>
// CHECK-NEXT:   call @both
// CHECK-NEXT:   call @on_vector
// CHECK:      module attributes {pto.kernel_kind = #pto.kernel_kind<cube>}
// CHECK-NOT:  @on_vector
// CHECK:      func.func @kernel
// CHECK-NEXT:   call @both
// CHECK-NEXT:   return
module {
  module {
    func.func @both() attributes {pto.visibility = "external"} {
      pto.section.cube {
        pto.barrier <PIPE_M>
      }
      pto.section.vector {
        pto.barrier <PIPE_MTE3>
      }
      return
    }
    func.func @on_vector() attributes {pto.visibility = "external", pto.kernel_kind = #pto.kernel_kind<vector>} {
      return
    }
  }
  module {
    func.func private @both()
    func.func private @on_vector()
    func.func @kernel() attributes {pto.entry} {
      pto.section.vector {
        pto.barrier <PIPE_MTE2>
      }
      call @both() : () -> ()
      call @on_vector() : () -> ()
      return
    }
  }
}
