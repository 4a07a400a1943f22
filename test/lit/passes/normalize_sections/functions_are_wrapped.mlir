// RUN: ptopy-opt %s --split-input-file --verify-diagnostics -p pto-wrap-functions-in-sections | filecheck %s

!vec = !pto.tile_buf<vec, 16x16xf32>

// CHECK-LABEL: @with_a_kind
// CHECK-NEXT: pto.section.vector {
// CHECK-NEXT:   pto.tadd
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @with_a_kind(%x: !vec) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
  return
}

// CHECK-LABEL: @without
// CHECK-NEXT: pto.tadd
func.func @without(%x: !vec) {
  pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
  return
}
// EXAMPLE: pto-wrap-functions-in-sections

// -----

// expected-error @below {{already contains a section}}
func.func @twice() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  pto.section.cube {
  }
  return
}

// -----

// expected-error @below {{requires a single-block body}}
func.func @branches() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  cf.br ^next
^next:
  return
}

// -----

func.func @result(%v: i32) -> i32 attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  %twice = arith.addi %v, %v : i32
  // expected-error @below {{would be hidden in a section}}
  return %twice : i32
}
