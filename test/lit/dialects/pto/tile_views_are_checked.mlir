// RUN: DIAGNOSTICS

func.func @f(%t: !pto.tile_buf<vec, 8x16xf32>) {
  %c0 = arith.constant 0 : index
  // expected-error @+1 {{expects a 4x8 result in vec}}
  %s = pto.subview %t[%c0, %c0] sizes [4, 8] : !pto.tile_buf<vec, 8x16xf32> -> !pto.tile_buf<vec, 4x16xf32>
  return
}

// -----

func.func @f(%t: !pto.tile_buf<vec, 8x16xf32>) {
  %c0 = arith.constant 0 : index
  // expected-error @+1 {{expects the result to have the layout and padding of}}
  %s = pto.subview %t[%c0, %c0] sizes [8, 8] : !pto.tile_buf<vec, 8x16xf32> -> !pto.tile_buf<vec, 8x8xf32, blayout=col_major>
  return
}

// -----

func.func @f(%t: !pto.tile_buf<vec, 8x16xf32>) {
  %c0 = arith.constant 0 : index
  // expected-error @+1 {{expects sizes that fit in 8x16, got 4x32}}
  %s = pto.subview %t[%c0, %c0] sizes [4, 32] : !pto.tile_buf<vec, 8x16xf32> -> !pto.tile_buf<vec, 4x32xf32>
  return
}

// -----

func.func @f(%t: !pto.tile_buf<vec, 8x16xf32>) {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  // expected-error @+1 {{expects a window within the 8x16 source}}
  %s = pto.subview %t[%c5, %c0] sizes [4, 16] : !pto.tile_buf<vec, 8x16xf32> -> !pto.tile_buf<vec, 4x16xf32>
  return
}

// -----

func.func @f(%t: !pto.tile_buf<vec, 8x16xf32>) {
  %c0 = arith.constant 0 : index
  %cm1 = arith.constant -1 : index
  // expected-error @+1 {{expects the offset on axis 1 to be not negative, got -1}}
  %s = pto.subview %t[%c0, %cm1] sizes [4, 8] : !pto.tile_buf<vec, 8x16xf32> -> !pto.tile_buf<vec, 4x8xf32>
  return
}

// -----

func.func @f(%t: !pto.tile_buf<vec, 8x16xf32>) {
  %c0 = arith.constant 0 : index
  // expected-error @+1 {{expects the operand valid_row}}
  %s = pto.subview %t[%c0, %c0] sizes [4, 8] : !pto.tile_buf<vec, 8x16xf32> -> !pto.tile_buf<vec, 4x8xf32, valid=?x8>
  return
}

// -----

func.func @f(%t: !pto.tile_buf<vec, 8x16xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  // expected-error @+1 {{valid extent to be 2 as valid_col is, got 8}}
  %s = pto.subview %t[%c0, %c0] sizes [4, 8] valid [%c2, %c2] : !pto.tile_buf<vec, 8x16xf32> -> !pto.tile_buf<vec, 4x8xf32, valid=2x8>
  return
}

// -----

func.func @f(%t: !pto.tile_buf<vec, 8x16xf32>, %n: index) {
  // expected-error @+1 {{valid extent to be ? as valid_row is, got 4}}
  %s = pto.subview %t[%n, %n] sizes [4, 8] valid [%n, %n] : !pto.tile_buf<vec, 8x16xf32> -> !pto.tile_buf<vec, 4x8xf32>
  return
}

// -----

func.func @f(%t: !pto.tile_buf<mat, 32x32xf16, blayout=col_major, slayout=row_major>) {
  %c0 = arith.constant 0 : index
  // expected-error @+1 {{expects sizes that are whole 16x16 boxes, got 8x16}}
  %s = pto.subview %t[%c0, %c0] sizes [8, 16] : !pto.tile_buf<mat, 32x32xf16, blayout=col_major, slayout=row_major> -> !pto.tile_buf<mat, 8x16xf16, blayout=col_major, slayout=row_major>
  return
}

// -----

func.func @f(%t: !pto.tile_buf<mat, 32x32xf16, blayout=col_major, slayout=row_major>) {
  %c8 = arith.constant 8 : index
  // expected-error @+1 {{offset on axis 0 to be a multiple of 16}}
  %s = pto.subview %t[%c8, %c8] sizes [16, 16] : !pto.tile_buf<mat, 32x32xf16, blayout=col_major, slayout=row_major> -> !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
  return
}

// -----

func.func @f(%t: !pto.tile_buf<vec, 8x16xf32>) {
  // expected-error @+1 {{expects the result to have the source's 512 bytes, got 256}}
  %r = pto.treshape %t : !pto.tile_buf<vec, 8x16xf32> -> !pto.tile_buf<vec, 1x64xf32>
  return
}

// -----

func.func @f(%t: !pto.tile_buf<mat, 32x32xf16, blayout=col_major, slayout=row_major>) {
  // expected-error @+1 {{cannot reshape between boxed and non-boxed layouts}}
  %r = pto.treshape %t : !pto.tile_buf<mat, 32x32xf16, blayout=col_major, slayout=row_major> -> !pto.tile_buf<mat, 32x32xf16>
  return
}

// -----

func.func @f(%t: !pto.tile_buf<vec, 8x16xf32>) {
  // expected-error @+1 {{expects the result to stay in vec, got mat}}
  %r = pto.bitcast %t : !pto.tile_buf<vec, 8x16xf32> -> !pto.tile_buf<mat, 8x16xi32>
  return
}

// -----

func.func @f(%t: !pto.tile_buf<vec, 8x16xf32>) {
  // expected-error @+1 {{at most the source's 512 bytes, got 1024}}
  %r = pto.bitcast %t : !pto.tile_buf<vec, 8x16xf32> -> !pto.tile_buf<vec, 8x16xi64>
  return
}

// -----

func.func @f(%t: !pto.tile_buf<vec, 8x16xf32>) {
  // expected-error @+1 {{changes the element type alone}}
  %r = pto.bitcast %t : !pto.tile_buf<vec, 8x16xf32> -> !pto.tile_buf<vec, 16x8xi32>
  return
}

// -----

func.func @f(%t: !pto.tile_buf<vec, 8x16xf32>) {
  // expected-error @+1 {{expects another element type than the source's, f32}}
  %r = pto.bitcast %t : !pto.tile_buf<vec, 8x16xf32> -> !pto.tile_buf<vec, 8x16xf32>
  return
}
