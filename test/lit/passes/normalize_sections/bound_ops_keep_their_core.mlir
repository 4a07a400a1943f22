// RUN: ptopy-opt %s --verify-diagnostics -p pto-normalize-uncovered-tile-sections | filecheck %s

// Cross-core flags and scalar accesses to local memory cast no vote, but never run on the other core.
!vec = !pto.tile_buf<vec, 16x16xf32>
!mat = !pto.tile_buf<mat, 16x16xf32, blayout=col_major, slayout=row_major>
!ub = !pto.ptr<f32, ub>

// CHECK-LABEL: @a_flag_rules_out_the_kind
// CHECK-NEXT: pto.section.cube {
// CHECK-NEXT:   pto.sync.set
// CHECK-NEXT: }
// CHECK-NEXT: pto.section.vector {
// CHECK-NEXT:   pto.sync.wait
// CHECK-NEXT:   pto.texpands
func.func @a_flag_rules_out_the_kind(%x: !vec, %s: f32) {
  pto.sync.set <PIPE_FIX>, 3
  pto.sync.wait <PIPE_V>, 3
  pto.texpands ins(%s : f32) outs(%x : !vec)
  return
}

// CHECK-LABEL: @beside_a_section_in_a_loop
// CHECK-NEXT: scf.for
// CHECK-NEXT:   pto.section.cube {
// CHECK-NEXT:     pto.texpands
// CHECK-NEXT:   }
// CHECK-NEXT:   pto.section.cube {
// CHECK-NEXT:     pto.sync.set
// CHECK-NEXT:   }
// CHECK-NEXT:   pto.section.vector {
// CHECK-NEXT:     pto.store_scalar
func.func @beside_a_section_in_a_loop(%m: !mat, %p: !ub, %s: f32, %n: index) {
  scf.for %i = %n to %n step %n {
    pto.section.cube {
      pto.texpands ins(%s : f32) outs(%m : !mat)
    }
    pto.sync.set <PIPE_FIX>, 3
    pto.store_scalar %s, %p[%i] : !ub, f32
  }
  return
}

// CHECK-LABEL: @in_a_later_block
// CHECK:      ^bb1:
// CHECK-NEXT: pto.barrier
// CHECK-NEXT: pto.section.vector {
// CHECK-NEXT:   pto.store_scalar
func.func @in_a_later_block(%m: !mat, %p: !ub, %s: f32, %n: index) {
  pto.section.cube {
    pto.texpands ins(%s : f32) outs(%m : !mat)
  }
  cf.br ^next
^next:
  pto.barrier <PIPE_V>
  pto.store_scalar %s, %p[%n] : !ub, f32
  return
}

// CHECK-LABEL: @stores_to_vec
// CHECK-SAME: pto.kernel_kind = #pto.kernel_kind<vector>
func.func private @stores_to_vec(%p: !ub, %s: f32, %n: index) {
  pto.store_scalar %s, %p[%n] : !ub, f32
  return
}
func.func private @has_only_a_role(%p: !pto.ptr<f32>, %s: f32, %n: index) attributes {pto.ptodsl.subkernel_helper = "cube"} {
  pto.store_scalar %s, %p[%n] : !pto.ptr<f32>, f32
  return
}
// CHECK-LABEL: @calls_both
// CHECK:      }
// CHECK-NEXT: call @stores_to_vec
// CHECK-NEXT: pto.section.cube {
// CHECK-NEXT:   call @has_only_a_role
func.func @calls_both(%m: !mat, %p: !ub, %g: !pto.ptr<f32>, %s: f32, %n: index) {
  pto.texpands ins(%s : f32) outs(%m : !mat)
  call @stores_to_vec(%p, %s, %n) : (!ub, f32, index) -> ()
  call @has_only_a_role(%g, %s, %n) : (!pto.ptr<f32>, f32, index) -> ()
  return
}

func.func private @takes_mat(!mat)
// CHECK-LABEL: @calls_a_declaration
// CHECK-NEXT: pto.section.vector {
// CHECK-NEXT:   pto.texpands
// CHECK-NEXT: }
// CHECK-NEXT: call @takes_mat
func.func @calls_a_declaration(%x: !vec, %m: !mat, %s: f32) {
  pto.texpands ins(%s : f32) outs(%x : !vec)
  call @takes_mat(%m) : (!mat) -> ()
  return
}

func.func private @fills_mat(%m: !mat, %w: !pto.partition_tensor_view<16x16xf32>) {
  pto.tload ins(%w : !pto.partition_tensor_view<16x16xf32>) outs(%m : !mat)
  return
}
// CHECK-LABEL: @waits_for_a_callees_load
// CHECK:      pto.section.cube {
// CHECK-NEXT:   pto.sync.wait
// CHECK-NEXT: }
// CHECK-NEXT: call @fills_mat
func.func @waits_for_a_callees_load(%x: !vec, %m: !mat, %w: !pto.partition_tensor_view<16x16xf32>) {
  pto.tload ins(%w : !pto.partition_tensor_view<16x16xf32>) outs(%x : !vec)
  pto.sync.wait <PIPE_MTE2>, 1
  call @fills_mat(%m, %w) : (!mat, !pto.partition_tensor_view<16x16xf32>) -> ()
  return
}

func.func @either_may_wait(%x: !vec, %m: !mat, %w: !pto.partition_tensor_view<16x16xf32>) {
  // expected-warning @below {{runs on both cores, as nothing says which one it is for}}
  pto.sync.wait <PIPE_MTE2>, 1
  pto.tload ins(%w : !pto.partition_tensor_view<16x16xf32>) outs(%x : !vec)
  pto.tload ins(%w : !pto.partition_tensor_view<16x16xf32>) outs(%m : !mat)
  return
}
