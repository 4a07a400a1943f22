// RUN: ptopy-opt %s -p pto-strip-trace-markers | filecheck %s

// Arithmetic goes with the marker that alone used it, and stays if anything else does.
// CHECK-LABEL: func.func @payloads
// CHECK-NEXT:    %[[KEPT:.*]] = arith.addi
// CHECK-NEXT:    return %[[KEPT]]
func.func @payloads(%n: i32) -> i32 {
  %kept = arith.addi %n, %n : i32
  %square = arith.muli %kept, %kept : i32
  %payload = arith.addi %square, %square : i32
  pto.trace_marker begin "a" payload(%payload : i32)
  pto.trace_marker instant "b" payload(%payload : i32) {drain = true}
  pto.trace_marker end "a"
  return %kept : i32
}
// EXAMPLE: pto-strip-trace-markers
