// RUN: ROUNDTRIP
// RUN: ptopy-opt %s --mlir-print-debuginfo | filecheck %s --check-prefix=PLACES

// A string is bytes, which need not be UTF-8.
// CHECK: module attributes {"k\FE" = "\FF\C3\A9"}
module attributes {"k\FE" = "\FFé"} {
  // CHECK: func.func private @"f\FF"()
  // PLACES: loc("caf\E9.py":1:2)
  func.func private @"f\FF"() loc("caf\E9.py":1:2)

  func.func @select(%c: i1, %a: i32, %b: i32) -> i32 {
    // CHECK: arith.select %arg0, %arg1, %arg2 : i32
    %r = arith.select %c, %a, %b : i1, i32
    return %r : i32
  }
}

{-#
  dialect_resources: {}
#-}
