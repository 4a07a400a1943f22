// RUN: DIAGNOSTICS

func.func @caller() {
  // expected-error @+1 {{'nowhere' does not reference a valid function}}
  call @nowhere() : () -> ()
  return
}

// -----

func.func private @callee(i32)
func.func @caller(%x: i64) {
  // expected-error @+1 {{expects operands of types (i32), got (i64)}}
  call @callee(%x) : (i64) -> ()
  return
}

// -----

func.func private @twice()
// expected-error @+1 {{redefinition of symbol 'twice'}}
func.func private @twice()

// -----

// expected-error @+1 {{is an entry and must return void}}
func.func @entry(%x: i32) -> i32 attributes {pto.entry} {
  return %x : i32
}

// -----

func.func @backwards(%n: index) {
  %down = arith.constant -1 : index
  // expected-error @+1 {{expects a step that is positive, got -1}}
  scf.for %i = %n to %down step %down {
  }
  return
}

// -----

func.func @no_else(%c: i1, %x: i32) {
  // expected-error @+1 {{must have an else block}}
  %r = scf.if %c -> i32 {
    scf.yield %x : i32
  }
  return
}

// -----

func.func @wrong_yield(%n: index, %x: i32) {
  %r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> i32 {
    // expected-error @+1 {{expects operands of types (i32), got (index)}}
    scf.yield %i : index
  }
  return
}

// -----

func.func @repeated_case(%i: index) {
  // expected-error @+1 {{has the case 3 twice}}
  scf.index_switch %i case 3 {} case 4 {} case 3 {} default {}
  return
}

// -----

func.func @missing_region(%i: index) {
  // expected-error @+1 {{expects a default and 2 cases, got 1 regions}}
  "scf.index_switch"(%i) <{cases = array<i64: 1, 2>}> ({ scf.yield }) : (index) -> ()
  return
}

// -----

func.func @case_twice(%flag: i8) {
  // expected-error @+1 {{has the case -1 twice}}
  cf.switch %flag : i8, [default: ^end, -1: ^end, 255: ^end]
^end:
  return
}

// -----

func.func @case_without_its_argument(%flag: i8) {
  // expected-error @+1 {{expects block arguments of types (i8), got ()}}
  cf.switch %flag : i8, [default: ^end(%flag : i8), 1: ^end]
^end(%x: i8):
  return
}
