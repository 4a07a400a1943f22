// RUN: ptopy-opt %s -p pto-lower-trace-markers --trace-capacity 6 | filecheck %s

// CHECK:      func.func private @step(%{{.*}}: index, %[[BUFFER:.*]]: !pto.ptr<i64, gm>)
// CHECK-SAME:   \22capacity\22: 6
// CHECK-SAME:   \22flows\22: {{.}}[0, 1]]
// CHECK-NEXT:   pto.trace_record begin %[[BUFFER]] {{.*}} payload({{.*}}) {event = 0 : i32, group = 0 : i32, lane = 0 : i32}
// CHECK-NEXT:   pto.trace_record end %[[BUFFER]] {{.*}} {drain = true, event = 0 : i32, group = 0 : i32, lane = 0 : i32}
// CHECK-NEXT:   pto.trace_record instant %[[BUFFER]] {{.*}} {event = 1 : i32, group = 1 : i32, lane = 1 : i32}
func.func private @step(%i: index) {
  pto.trace_marker begin "load" payload(%i : index)
  pto.trace_marker end "load" {drain = true}
  pto.trace_marker instant "done" {group = "rare", lane = "side", follows = ["load"]}
  return
}

// A caller hands the buffer on, though it has no marker.
// CHECK:      func.func @caller(%[[I:.*]]: index, %[[BUFFER:.*]]: !pto.ptr<i64, gm>)
// CHECK-NEXT:   call @step(%[[I]], %[[BUFFER]])
func.func @caller(%i: index) attributes {pto.entry} {
  call @step(%i) : (index) -> ()
  return
}

// CHECK: func.func @apart(%{{[a-z0-9]*}}: index) attributes
func.func @apart(%i: index) attributes {pto.entry} {
  return
}
