// RUN: ptopy-opt %s -t cpp | filecheck %s

// CHECK-LABEL: void each_exit(
// CHECK:       out[at] = -__builtin_inff();
// CHECK:       block: {
// CHECK-NEXT:    pipe_barrier(PIPE_ALL);
// CHECK-NEXT:    dcci(
// CHECK-NEXT:    dsb(
// CHECK-NEXT:    return;
// CHECK:       block_1: {
// CHECK-NEXT:    out[at] = 0.1f;
// CHECK-NEXT:    pipe_barrier(PIPE_ALL);
func.func @each_exit(%out: !pto.ptr<f32>, %at: index, %early: i1) {
  %low = arith.constant 0xFF800000 : f32
  %tenth = arith.constant 0.1 : f32
  pto.store_scalar %low, %out[%at] : !pto.ptr<f32>, f32
  cf.cond_br %early, ^leave, ^more
^leave:
  return
^more:
  pto.store_scalar %tenth, %out[%at] : !pto.ptr<f32>, f32
  return
}
