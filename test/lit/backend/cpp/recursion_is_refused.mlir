// RUN: DIAGNOSTICS -t cpp

func.func @even() {
  call @odd() : () -> ()
  return
}
func.func @odd() {
  // expected-error @+1 {{closes the cycle even -> odd -> even}}
  call @even() : () -> ()
  return
}
