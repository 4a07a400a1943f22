// RUN: ptopy-opt %s -p pto-lower-trace-markers --split-input-file | filecheck %s

module {
  module attributes {pto.backend = "emitc"} {
    // CHECK: func.func private @work(i32 {test.kept}, !pto.ptr<i64, gm>)
    func.func private @work(i32 {test.kept})
    // CHECK:      func.func @entry(%[[N:.*]]: i32, %[[BUFFER:.*]]: !pto.ptr<i64, gm>)
    // CHECK-NEXT:   call @work(%[[N]], %[[BUFFER]])
    func.func @entry(%n: i32) attributes {pto.entry} {
      call @work(%n) : (i32) -> ()
      return
    }
  }
  module attributes {pto.backend = "emitc"} {
    // CHECK: func.func @work(%{{.*}}: i32, %{{.*}}: !pto.ptr<i64, gm>)
    func.func @work(%n: i32) attributes {pto.visibility = "external"} {
      pto.trace_marker instant "x" payload(%n : i32)
      return
    }
  }
}

// -----

// Both halves of a kernel keep one signature, though only one has a marker.
// CHECK-COUNT-2: func.func @halves(%{{.*}}: !pto.ptr<i64, gm>)
module {
  module attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    func.func @halves() attributes {pto.entry} {
      return
    }
  }
  module attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    func.func @halves() attributes {pto.entry} {
      pto.trace_marker instant "x"
      return
    }
  }
}
// EXAMPLE: pto-lower-trace-markers
