// RUN: DIAGNOSTICS

func.func @f() {
  // expected-error @+1 {{expects 'size' to be greater than 0}}
  %slots = pto.reserve_buffer {name = "slots", size = 0, location = <vec>, auto = false, base = 0} -> i32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expects 'location' to be vec or mat, got acc}}
  %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <acc>, auto = false, base = 0} -> i32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expects 'base' when 'auto' is false}}
  %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false} -> i32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{aligned to 256 bytes}}
  %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 32} -> i32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{ends at byte 196864, but vec holds 196608 on A2/A3}}
  %slots = pto.reserve_buffer {name = "slots", size = 512, location = <vec>, auto = false, base = 196352} -> i32
  return
}

// -----

func.func @f() {
  %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
  // expected-error @+1 {{expects 'name' to be unique in the function}}
  %again = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
  return
}

// -----

func.func @f() {
  %slots = pto.reserve_buffer {name = "slots", size = 8192, location = <vec>, auto = false, base = 0} -> i32
  %a = pto.import_reserved_buffer {name = "slots", peer_func = @f} -> i32
  // expected-error @+1 {{imports 'slots' from @f a second time}}
  %b = pto.import_reserved_buffer {name = "slots", peer_func = @f} -> i32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expects matching peer reserve_buffer, but @f reserves no 'slots'}}
  %slots = pto.import_reserved_buffer {name = "slots", peer_func = @f} -> i32
  return
}
