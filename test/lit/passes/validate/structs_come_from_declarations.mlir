// RUN: DIAGNOSTICS -p pto-validate-struct-origins

func.func private @takes(!pto.struct<f32>)
func.func @passes_down() {
  %s = pto.declare_struct -> !pto.struct<f32>
  func.call @takes(%s) : (!pto.struct<f32>) -> ()
  return
}

// -----

// expected-error @below {{'func.func' op has a result of type !pto.struct<f32>}}
func.func private @makes() -> !pto.struct<f32>

// -----

func.func @chooses(%first: i1, %a: !pto.struct<f32>, %b: !pto.struct<f32>) {
  // expected-error @below {{'arith.select' op has a result of type !pto.struct<f32>}}
  %s = arith.select %first, %a, %b : !pto.struct<f32>
  return
}
// EXAMPLE: pto-validate-struct-origins
