// RUN: DIAGNOSTICS

func.func @use_before_definition(%x: i32) {
  // expected-error @+1 {{operand #1 does not dominate this use}}
  %a = arith.addi %x, %b : i32
  // expected-note @+1 {{the operand is defined here}}
  %b = arith.addi %x, %x : i32
  return
}

// -----

func.func @one_path_skips_it(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^make, ^use
^make:
  %a = arith.addi %x, %x : i32
  cf.br ^use
^use:
  // expected-error @+1 {{operand #0 does not dominate this use}}
  return %a : i32
}

// -----

%outside = arith.constant 1 : i32
func.func @isolated() -> i32 {
  // expected-error @+1 {{does not dominate}}
  return %outside : i32
}

// -----

// expected-error @+1 {{has a block with no terminator}}
func.func @unfinished() {
  %a = arith.constant 1 : i32
}

// -----

func.func @generic(%x: i32) {
  // expected-error @+1 {{expects the operands (lhs, rhs), got 1}}
  %a = "arith.addi"(%x) : (i32) -> i32
  return
}

// -----

func.func @generic(%x: i64) {
  // expected-error @+1 {{'operandSegmentSizes' that do not fit its 1 operands}}
  %a = "pto.alloc_tile"(%x) <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i64) -> !pto.tile_buf<vec, 8x8xf32>
  return
}

// -----

func.func @generic() {
  // expected-error @+1 {{requires attribute 'pipe'}}
  "pto.barrier"() : () -> ()
  return
}

// -----

func.func @from_a_generator(%x: i32) {
  // expected-error @+1 {{expects a cast to a wider integer, got i32 to i8 (from model.py:12:5)}}
  %a = arith.extsi %x : i32 to i8 loc("model.py":12:5)
  return
}
