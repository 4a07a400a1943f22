// RUN: ROUNDTRIP

func.func @flow(%c: i1, %n: i32) -> i32 {
  // CHECK: scf.for %arg2 = %arg1 to %arg1 step %arg1 : i32 {
  scf.for %i = %n to %n step %n : i32 {
  }
  // CHECK:      %0 = scf.while (%arg2 = %arg1) : (i32) -> i32 {
  // CHECK-NEXT:   scf.condition(%arg0) %arg2 : i32
  // CHECK-NEXT: } do {
  // CHECK-NEXT: ^bb0(%arg2: i32):
  %w = scf.while (%x = %n) : (i32) -> i32 {
    scf.condition(%c) %x : i32
  } do {
  ^body(%y: i32):
    scf.yield %y : i32
  }
  // CHECK: %1 = scf.execute_region -> i32 {
  %e = scf.execute_region -> i32 {
    scf.yield %w : i32
  }
  // CHECK: cf.cond_br %arg0, ^bb1, ^bb2(%1 : i32)
  cf.cond_br %c, ^left, ^join(%e : i32)
// CHECK-NEXT: ^bb1: // pred: ^bb0
^left:
  cf.br ^join(%n : i32)
// CHECK: ^bb2(%2: i32): // 2 preds: ^bb0, ^bb1
^join(%r: i32):
  return %r : i32
}
