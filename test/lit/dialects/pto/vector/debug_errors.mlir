// RUN: DIAGNOSTICS

!mat = !pto.tile_buf<mat, 16x16xf16, valid=8x8, blayout=col_major, slayout=row_major, pad=1>
func.func @f(%a: !mat) {
  // expected-error @+1 {{expects src to be in vec, got mat}}
  pto.tprint ins(%a : !mat)
  return
}

// -----

!bf16 = !pto.tile_buf<vec, 8x16xbf16>
func.func @f(%a: !bf16) {
  // expected-error @+1 {{got bf16}}
  pto.tprint ins(%a : !bf16)
  return
}

// -----

func.func @f(%s: f32) {
  // expected-error @+1 {{at most one conversion in its format, got 2}}
  pto.print ins("%f %f", %s : f32)
  return
}

// -----

func.func @f(%s: f32) {
  // expected-error @+1 {{a conversion for a number, such as %d or %f, got '%n'}}
  pto.print ins("%n", %s : f32)
  return
}
