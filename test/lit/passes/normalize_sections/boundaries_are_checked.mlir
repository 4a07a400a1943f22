// RUN: DIAGNOSTICS -p pto-validate-physical-section-boundaries

func.func @outer_values_may_be_read(%v: i32) {
  %twice = arith.addi %v, %v : i32
  pto.section.cube {
    %sum = arith.addi %twice, %v : i32
  }
  return
}

// -----

func.func @inner_values_may_not(%v: i32) {
  pto.section.vector {
    // expected-note @below {{define it outside all sections}}
    %twice = arith.addi %v, %v : i32
    pto.section.vector {
      // expected-error @below {{physical sections have lexical SSA scope}}
      %sum = arith.addi %v, %twice : i32
    }
  }
  return
}

// -----

func.func private @on_cube() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  return
}
func.func @unreachable_work() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  // expected-warning @below {{holds cube work in vector code, so that work runs on neither core}}
  pto.section.cube {
  }
  // expected-warning @below {{calls the cube function 'on_cube' in vector code}}
  func.call @on_cube() : () -> ()
  return
}
// EXAMPLE: pto-validate-physical-section-boundaries

// -----

func.func private @on_cube() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  return
}
func.func private @between() {
  func.call @on_cube() : () -> ()
  return
}
func.func @through_a_call() attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  // expected-warning @below {{calls the cube function 'between' in vector code}}
  func.call @between() : () -> ()
  return
}
