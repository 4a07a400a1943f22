// RUN: ROUNDTRIP

// A region is numbered before those nested in it, and clashes share one counter.
// CHECK:      func.func @names(%arg0: index, %arg1: i1) -> index {
// CHECK-NEXT:   %c1 = arith.constant 1 : index
// CHECK-NEXT:   %c1_0 = arith.constant 1 : index
// CHECK-NEXT:   %cst = arith.constant 5.000000e-01 : f32
// CHECK-NEXT:   %true = arith.constant true
// CHECK-NEXT:   %0:2 = scf.for %arg2 = %c1 to %arg0 step %c1 iter_args(%arg3 = %c1, %arg4 = %c1_0) -> (index, index) {
// CHECK-NEXT:     %c-7_i32 = arith.constant -7 : i32
// CHECK-NEXT:     %cst_1 = arith.constant 1.000000e-01 : f32
// CHECK-NEXT:     %2 = arith.addi %arg3, %arg2 : index
// CHECK-NEXT:     scf.yield %arg4, %2 : index, index
// CHECK-NEXT:   }
// CHECK-NEXT:   %1 = call @twice(%0#1) : (index) -> index
// CHECK-NEXT:   scf.if %arg1 {
// CHECK-NEXT:     %2 = func.call @twice(%1) : (index) -> index
// CHECK-NEXT:   }
// CHECK-NEXT:   return %1 : index
func.func @names(%n: index, %flag: i1) -> index {
  %one = arith.constant 1 : index
  %uno = arith.constant 1 : index
  %half = arith.constant 0.5 : f32
  %yes = arith.constant true
  %a, %b = scf.for %i = %one to %n step %one iter_args(%x = %one, %y = %uno) -> (index, index) {
    %minus = arith.constant -7 : i32
    %tenth = arith.constant 0.1 : f32
    %sum = arith.addi %x, %i : index
    scf.yield %y, %sum : index, index
  }
  %out = func.call @twice(%b) : (index) -> index
  scf.if %flag {
    %again = func.call @twice(%out) : (index) -> index
  }
  func.return %out : index
}
// CHECK: func.func private @twice(index) -> index
func.func private @twice(index) -> index
