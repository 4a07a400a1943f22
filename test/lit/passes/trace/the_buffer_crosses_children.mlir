// RUN: ptopy-opt %s -p pto-lower-trace-markers | filecheck %s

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
  // The other half of a function must keep the same signature, though it has no marker.
  module attributes {pto.backend = "emitc", pto.kernel_kind = #pto.kernel_kind<cube>} {
    // CHECK: func.func @work(%{{.*}}: i32, %{{.*}}: !pto.ptr<i64, gm>)
    func.func @work(%n: i32) attributes {pto.visibility = "external"} {
      return
    }
  }
  module attributes {pto.backend = "emitc", pto.kernel_kind = #pto.kernel_kind<vector>} {
    // CHECK: func.func @work(%{{.*}}: i32, %{{.*}}: !pto.ptr<i64, gm>)
    func.func @work(%n: i32) attributes {pto.visibility = "external"} {
      pto.trace_marker instant "x" payload(%n : i32)
      return
    }
  }
}
