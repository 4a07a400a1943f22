// RUN: DIAGNOSTICS -p pto-validate-inttoptr-uses

func.func @loads_and_stores(%address: i64, %i: index) {
  %p = pto.inttoptr %address : i64 -> !pto.ptr<i32>
  %x = pto.load_scalar %p[%i] : !pto.ptr<i32> -> i32
  pto.store %x, %p[%i] : !pto.ptr<i32>, i32
  return
}

// -----

func.func @arithmetic(%address: i64, %i: index) {
  // expected-error @below {{only be used by scalar loads and stores, but 'pto.addptr' uses it}}
  %p = pto.inttoptr %address : i64 -> !pto.ptr<i32>
  // expected-note @below {{it is used here}}
  %q = pto.addptr %p, %i : !pto.ptr<i32> -> !pto.ptr<i32>
  return
}
// EXAMPLE: pto-validate-inttoptr-uses
