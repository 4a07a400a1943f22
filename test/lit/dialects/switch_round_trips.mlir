// RUN: ROUNDTRIP

func.func @cases(%flag: i32, %x: f32) {
  // CHECK:      cf.switch %arg0 : i32, [
  // CHECK-NEXT:   default: ^bb1(%arg1 : f32),
  // CHECK-NEXT:   1: ^bb2,
  // CHECK-NEXT:   4294967294: ^bb1(%arg1 : f32)
  // CHECK-NEXT: ] {note}
  cf.switch %flag : i32, [default: ^one(%x : f32), 1: ^two, -2: ^one(%x : f32)] {note}
^one(%y: f32):
  // CHECK:      cf.switch %arg0 : i32, [
  // CHECK-NEXT:   default: ^bb2]
  cf.switch %flag : i32, [default: ^two]
^two:
  return
}
