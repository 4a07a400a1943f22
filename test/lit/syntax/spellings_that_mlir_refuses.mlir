// RUN: DIAGNOSTICS

// expected-error @+1 {{expected a float, such as 1.0}}
%c = arith.constant 1 : f32

// -----
func.func @f(%a: i32) {
  // expected-error @+1 {{expected `nsw`}}
  %r = arith.addi %a, %a overflow<bogus> : i32
}

// -----
func.func @f(%a: i32) {
  // expected-error @+1 {{expected `nsw`}}
  %r = arith.trunci %a overflow<bogus> : i32 to i16
}

// -----
func.func @f(%a: f32) {
  // expected-error @+1 {{expected `reassoc`}}
  %r = arith.cmpf olt, %a, %a fastmath<bogus> : f32
}

// -----
func.func @f(%a: index) {
  // expected-error @+1 {{a signless integer other than index}}
  %r = arith.sitofp %a : index to f32
  return
}

// -----
func.func @f(%a: f32) {
  // expected-error @+1 {{a signless integer other than index}}
  %r = arith.fptoui %a : f32 to index
  return
}

// -----
func.func @f(%a: i32) {
  // expected-error @+1 {{i1}}
  %r = arith.select %a, %a, %a : i32, i32
  return
}

// -----
// expected-error @+1 {{"\FF"}}
module attributes {pto.target_arch = "\FF"} {}
