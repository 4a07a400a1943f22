// RUN: ROUNDTRIP

func.func @with_results(%i: index, %a: i32, %b: f32) -> i32 {
  // CHECK:      %0:2 = scf.index_switch %arg0 -> i32, f32
  // CHECK-NEXT: case -2 {
  // CHECK-NEXT:   scf.yield %arg1, %arg2 : i32, f32
  // CHECK-NEXT: }
  // CHECK-NEXT: default {
  %0:2 = scf.index_switch %i -> i32, f32
  case -2 { scf.yield %a, %b : i32, f32 }
  default { scf.yield %a, %b : i32, f32 }
  return %0#0 : i32
}

func.func @without_results(%i: index) {
  // CHECK:      scf.index_switch %arg0
  // CHECK-NEXT: case 7 {
  // CHECK-NEXT:   pto.trap
  // CHECK-NEXT:   scf.yield
  // CHECK-NEXT: }
  // CHECK-NEXT: default {
  // CHECK-NEXT: }
  scf.index_switch %i case 7 { pto.trap } default {}
  return
}
