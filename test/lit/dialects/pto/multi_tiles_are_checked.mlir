// RUN: DIAGNOSTICS

func.func @f() {
  // expected-error @+1 {{expected a count of 2 to 16 slots}}
  %m = pto.alloc_multi_tile : !pto.multi_tile_buf<vec, 4x8xf32, count=17>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expected a count of 2 to 16 slots}}
  %m = pto.alloc_multi_tile : !pto.multi_tile_buf<vec, 4x8xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{to be tile_buf, got f32}}
  %m = pto.alloc_multi_tile : !pto.multi_tile_buf<f32, count=2>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{not in the compact mode row_plus_one}}
  %m = pto.alloc_multi_tile : !pto.multi_tile_buf<vec, 4x8xf32, compact=2, count=2>
  return
}

// -----

func.func @f() {
  %c4 = arith.constant 4 : i64
  // expected-error @+1 {{aligned to 32 bytes in vec}}
  %m = pto.alloc_multi_tile addr = %c4 : !pto.multi_tile_buf<vec, 4x8xf32, count=2>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{to be an array of 2 i64}}
  %m = pto.alloc_multi_tile {pto.multi_buffer_addrs = array<i64: 0>} : !pto.multi_tile_buf<vec, 4x8xf32, count=2>
  return
}

// -----

func.func @f() {
  %m = pto.alloc_multi_tile : !pto.multi_tile_buf<vec, 4x8xf32, count=2>
  %c2 = arith.constant 2 : index
  // expected-error @+1 {{picks slot 2, which is out of range for count=2}}
  %s = pto.multi_tile_get %m[%c2] : !pto.multi_tile_buf<vec, 4x8xf32, count=2> -> !pto.tile_buf<vec, 4x8xf32>
  return
}

// -----

func.func @f(%k: index) {
  %m = pto.alloc_multi_tile : !pto.multi_tile_buf<vec, 4x8xf32, count=2>
  // expected-error @+1 {{expects the type of a slot}}
  %s = pto.multi_tile_get %m[%k] : !pto.multi_tile_buf<vec, 4x8xf32, count=2> -> !pto.tile_buf<vec, 2x8xf32>
  return
}
