// RUN: DIAGNOSTICS

func.func @f() {
  // expected-error @+1 {{unregistered operation 'pto.tlaod'; did you mean 'pto.tload'?}}
  pto.tlaod
  return
}

// -----

func.func @f(%x: i32) {
  %a = arith.addi %x, %x : i32
  // expected-error @+1 {{use of undeclared SSA value name '%y'}}
  %b = arith.addi %x, %y : i32
  return
}

// -----

func.func @f(%x: i32, %wide: i64) {
  %a = arith.addi %x, %x : i32
  // expected-error @+1 {{'%wide' is used as i32, but its type is i64}}
  %b = arith.addi %x, %wide : i32
  return
}

// -----

func.func @f(%x: i32) {
  %a = arith.addi %x, %x : i32
  // expected-error @+1 {{redefinition of SSA value '%a'}}
  %a = arith.addi %x, %x : i32
  return
}

// -----

// expected-error @+1 {{tile_buf rows/cols must be positive}}
func.func private @f(!pto.tile_buf<vec, 0x8xf32>)

// -----

// expected-error @+1 {{an extent cannot be negative}}
func.func private @f(!pto.tensor_view<-1x8xf32>)

// -----

func.func @f() {
  // expected-error @+1 {{for #pto.event}}
  pto.set_flag[<PIPE_V>, <PIPE_S>, <EVENT_ID8>]
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{invalid attribute or type}}
  %a = arith.constant 300 : i8 {}
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{reference to an undefined block ^gone}}
  cf.br ^gone
}
