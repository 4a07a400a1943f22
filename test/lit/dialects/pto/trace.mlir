// RUN: ROUNDTRIP

func.func @markers(%i: index, %n: i32) {
  // CHECK: pto.trace_marker begin "load" payload(%{{.*}} : index)
  pto.trace_marker begin "load" payload(%i : index)
  // CHECK-NEXT: pto.trace_marker end "load" {drain = true}
  pto.trace_marker end "load" {drain = true}
  // CHECK-NEXT: pto.trace_marker instant "a \22b\22" payload(%{{.*}} : i32) {follows = ["load"], group = "g", lane = "l"}
  pto.trace_marker instant "a \"b\"" payload(%n : i32) {follows = ["load"], group = "g", lane = "l"}
  return
}
