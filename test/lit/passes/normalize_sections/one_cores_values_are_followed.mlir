// RUN: ptopy-opt %s --verify-diagnostics -p pto-normalize-uncovered-tile-sections | filecheck %s

!vec = !pto.tile_buf<vec, 16x16xf32>
!mat = !pto.tile_buf<mat, 16x16xf32, blayout=col_major, slayout=row_major>
!sized = !pto.tile_buf<mat, 16x16xf32, valid=?x?, blayout=col_major, slayout=row_major>
!gm = !pto.ptr<f32>

func.func private @first(%x: !vec, %n: index) -> f32 {
  %v = pto.tgetval ins(%x, %n : !vec, index) outs : f32
  return %v : f32
}
func.func private @squared(%x: !vec, %n: index) -> f32 {
  %v = call @first(%x, %n) : (!vec, index) -> f32
  %w = arith.mulf %v, %v : f32
  return %w : f32
}

// Cube would store the zero that it gets from the call.
// CHECK-LABEL: @stores_a_result
// CHECK:      pto.section.vector {
// CHECK-NEXT:   call @squared
// CHECK-NEXT:   scf.for
// CHECK-NEXT:     pto.store_scalar
func.func @stores_a_result(%x: !vec, %m: !mat, %p: !gm, %s: f32, %n: index) {
  pto.texpands ins(%s : f32) outs(%m : !mat)
  %v = call @squared(%x, %n) : (!vec, index) -> f32
  scf.for %i = %n to %n step %n {
    pto.store_scalar %v, %p[%i] : !gm, f32
  }
  return
}

// CHECK-LABEL: @keeps_to_its_core
// CHECK-NEXT: call @first
// CHECK-NEXT: pto.load_scalar
// CHECK-NEXT: pto.section.cube
func.func @keeps_to_its_core(%x: !vec, %m: !mat, %u: !pto.ptr<f32, ub>, %p: !gm, %s: f32, %n: index) {
  %v = call @first(%x, %n) : (!vec, index) -> f32
  %w = pto.load_scalar %u[%n] : !pto.ptr<f32, ub> -> f32
  pto.texpands ins(%s : f32) outs(%m : !mat)
  pto.section.vector {
    %sum = arith.addf %v, %w : f32
    pto.store_scalar %sum, %p[%n] : !gm, f32
  }
  return
}

func.func @carries_a_result_to_cube(%x: !vec, %m: !mat, %start: f32, %n: index) {
  %s = scf.for %i = %n to %n step %n iter_args(%last = %start) -> f32 {
    // expected-warning @below {{gives a value on the vector core alone, but the other core depends on it too}}
    %v = func.call @first(%x, %i) : (!vec, index) -> f32
    scf.yield %v : f32
  }
  // expected-note @below {{it is used here}}
  pto.texpands ins(%s : f32) outs(%m : !mat)
  return
}

func.func @resizes_in_a_vector_loop(%x: !vec, %m: !sized, %s: f32, %n: index) {
  scf.for %i = %n to %n step %n {
    pto.texpands ins(%s : f32) outs(%x : !vec)
    // expected-warning @below {{changes a value on the vector core alone}}
    pto.set_validshape %m, %i, %i : !sized
  }
  // expected-note @below {{it is used here}}
  pto.texpands ins(%s : f32) outs(%m : !sized)
  return
}

func.func @fills_an_array_in_a_vector_loop(%x: !vec, %m: !mat, %t: f32, %n: index) {
  %a = pto.declare_local_array -> !pto.local_array<8xf32>
  scf.for %i = %n to %n step %n {
    pto.texpands ins(%t : f32) outs(%x : !vec)
    // expected-warning @below {{changes a value on the vector core alone}}
    pto.local_array_set %a[%i], %t : !pto.local_array<8xf32>, f32
  }
  %s = pto.local_array_get %a[%n] : !pto.local_array<8xf32> -> f32
  // expected-note @below {{it is used here}}
  pto.texpands ins(%s : f32) outs(%m : !mat)
  return
}

func.func @counts_on_both_cores(%x: !vec, %m: !mat, %p: !gm, %s: f32, %n: index) {
  pto.texpands ins(%s : f32) outs(%x : !vec)
  pto.texpands ins(%s : f32) outs(%m : !mat)
  %old = pto.load_scalar %p[%n] : !gm -> f32
  %new = arith.addf %old, %s : f32
  // expected-warning @below {{updates an element on both cores at once}}
  pto.store_scalar %new, %p[%n] : !gm, f32
  return
}
