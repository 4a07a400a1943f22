// RUN: ptopy-opt %s --split-input-file -p canonicalize | filecheck %s

// CHECK-LABEL: @arithmetic
// CHECK-NEXT: %c-2_i8 = arith.constant -2 : i8
// CHECK-NEXT: %c-1 = arith.constant -1 : index
// CHECK-NEXT: return %c-2_i8, %c-1, %arg0
func.func @arithmetic(%x: index) -> (i8, index, index) {
  %big = arith.constant 127 : i8
  %wrapped = arith.addi %big, %big : i8
  %a = arith.constant -7 : index
  %b = arith.constant 3 : index
  %one = arith.constant 1 : index
  %rest = arith.remsi %a, %b : index
  %same = arith.muli %one, %x : index
  return %wrapped, %rest, %same : i8, index, index
}

// CHECK-LABEL: @division_by_zero_stays
// CHECK: arith.divsi
func.func @division_by_zero_stays() -> i32 {
  %zero = arith.constant 0 : i32
  %q = arith.divsi %zero, %zero : i32
  return %q : i32
}

// CHECK-LABEL: @zeros_keep_their_sign
// CHECK-NEXT: arith.constant 0.000000e+00
// CHECK-NEXT: arith.constant -0.000000e+00
func.func @zeros_keep_their_sign() -> (f32, f32) {
  %zero = arith.constant 0.0 : f32
  %minus = arith.negf %zero : f32
  return %zero, %minus : f32, f32
}

// CHECK-LABEL: @decided_control_flow
// CHECK-NEXT: pto.barrier <PIPE_M>
// CHECK-NEXT: pto.barrier <PIPE_FIX>
// CHECK-NEXT: return
func.func @decided_control_flow(%c: i1) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c4 {
    %first = arith.cmpi eq, %i, %c0 : index
    scf.if %first {
      pto.barrier <PIPE_M>
    } else {
      pto.barrier <PIPE_V>
    }
  }
  scf.for %i = %c4 to %c0 step %c4 {
    pto.barrier <PIPE_V>
  }
  scf.execute_region {
    pto.barrier <PIPE_FIX>
    scf.yield
  }
  scf.if %c {
    %unused = arith.addi %c0, %c4 : index
  }
  return
}
// EXAMPLE: canonicalize
