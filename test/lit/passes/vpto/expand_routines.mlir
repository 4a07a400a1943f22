// RUN: ptopy-opt %s --split-input-file --pto-arch=a5 -p vpto-expand-routines | filecheck %s

!f = !pto.vreg<64xf32>
!i = !pto.vreg<64xi32>
!m = !pto.mask<b32>

// CHECK-LABEL: func.func @floats_have_an_instruction(
// CHECK-NEXT:    pto.vdiv
// CHECK-NEXT:    return
func.func @floats_have_an_instruction(%a: !f, %b: !f, %m: !m) -> !f {
  %q = pto.vdiv %a, %b, %m : !f, !f, !m -> !f
  return %q : !f
}

// CHECK-LABEL: func.func @integers_start_from_a_float_reciprocal(
// CHECK:         pto.vdiv {{.*}} -> !pto.vreg<64xf32>
// CHECK-NOT:     pto.vdiv
// CHECK:         pto.vmull
// CHECK-NOT:     pto.vdiv
func.func @integers_start_from_a_float_reciprocal(%a: !i, %b: !i, %m: !m) -> !i {
  %q = pto.vdiv %a, %b, %m : !i, !i, !m -> !i
  return %q : !i
}

// CHECK-LABEL: func.func @halves_are_computed_in_f32(
// CHECK:         arith.extf
// CHECK-NOT:     math.cos
// CHECK:         %[[NARROW:.*]] = arith.truncf
// CHECK-NEXT:    return %[[NARROW]]
func.func @halves_are_computed_in_f32(%x: f16) -> f16 {
  %y = math.cos %x : f16
  return %y : f16
}

// -----

// EXAMPLE: vpto-expand-routines
// CHECK-LABEL: func.func @transposition(
// CHECK:         pto.vecscope
// CHECK-COUNT-2: pto.vgather2
// CHECK-COUNT-2: pto.vsts
module attributes {pto.target_arch = "a5"} {
  func.func @transposition(%dst: !pto.ptr<i16, ub>, %src: !pto.ptr<i16, ub>) {
    pto.vtranspose %dst, %src : !pto.ptr<i16, ub>, !pto.ptr<i16, ub>
    return
  }
}
