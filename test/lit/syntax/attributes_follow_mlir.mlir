// RUN: ROUNDTRIP

// CHECK: module @outer attributes {"a-b" = "q\22", list = [1, 2.000000e+00, 3 : i32], marker, nested = {x = 1 : i64, y = @f}}
module @outer attributes {nested = {y = @f, x = 1}, marker, list = [1, 2.0, 3 : i32], "a-b" = "q\""} {
  // CHECK: func.func @f(%arg0: i32 {note}) -> (i32 {more = 1 : i8}) {
  func.func @f(%x: i32 {note}) -> (i32 {more = 1 : i8}) {
    // CHECK-NEXT: arith.constant 9.99999997E-7 : f32
    %a = arith.constant 1.0e-6 : f32
    // CHECK-NEXT: arith.constant 0.0883883461 : f32
    %b = arith.constant 0.08838834764831845 : f32
    // CHECK-NEXT: arith.constant -3.40282347E+38 : f32
    %c = arith.constant -3.4028234663852886e38 : f32
    // CHECK-NEXT: arith.constant 0xFF800000 : f32
    %d = arith.constant 0xff800000 : f32
    // CHECK-NEXT: arith.constant 0x4B800001 : f32
    %e = arith.constant 16777218.0 : f32
    // CHECK-NEXT: arith.constant 9.997550e-02 : f16
    %f = arith.constant 0.1 : f16
    return %x : i32
  }
}
