// RUN: DIAGNOSTICS

func.func @f() {
  // expected-error @+1 {{to be 32-byte aligned, got 24 bytes}}
  %t = pto.alloc_tile : !pto.tile_buf<vec, 4x6xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{rows of a boxed tile to be a multiple of 16, got 24}}
  %t = pto.alloc_tile : !pto.tile_buf<mat, 24x16xf16, blayout=col_major, slayout=row_major>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expects the valid shape 5x8 to fit in 4x8}}
  %t = pto.alloc_tile : !pto.tile_buf<vec, 4x8xf32, valid=5x8>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expects the operand valid_col}}
  %t = pto.alloc_tile : !pto.tile_buf<vec, 4x8xf32, valid=4x?>
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{expects no operand valid_row, because the type fixes that valid extent at 0}}
  %t = pto.alloc_tile valid_row = %n : !pto.tile_buf<vec, 4x8xf32, valid=0x8>
  return
}

// -----

func.func @f() {
  %c256 = arith.constant 256 : i64
  // expected-error @+1 {{aligned to 512 bytes in acc and not negative, got 256}}
  %t = pto.alloc_tile addr = %c256 : !pto.tile_buf<acc, 16x16xf32>
  return
}

// -----

func.func @f(%t: !pto.tile_buf<vec, 4x8xf32>) {
  %c8 = arith.constant 8 : i64
  // expected-error @+1 {{aligned to 32 bytes in vec}}
  %m = pto.tassign %t, %c8 : !pto.tile_buf<vec, 4x8xf32> -> !pto.tile_buf<vec, 4x8xf32>
  return
}

// -----

func.func @f(%t: !pto.tile_buf<vec, 4x8xf32>, %at: i64) {
  // expected-error @+1 {{expects result to have the type of tile}}
  %m = pto.tassign %t, %at : !pto.tile_buf<vec, 4x8xf32> -> !pto.tile_buf<vec, 2x8xf32>
  return
}

// -----

func.func @f(%t: !pto.tile_buf<vec, 4x8xf32>) {
  // expected-error @+1 {{expects a pointer into vec}}
  %p = pto.tile_buf_addr %t : !pto.tile_buf<vec, 4x8xf32> -> !pto.ptr<f32>
  return
}

// -----

func.func @f(%t: !pto.tile_buf<vec, 4x8xf32, valid=?x?>) {
  %c5 = arith.constant 5 : index
  // expected-error @+1 {{expects valid_row to be from 0 to 4, got 5}}
  pto.set_validshape %t, %c5, %c5 : !pto.tile_buf<vec, 4x8xf32, valid=?x?>
  return
}
