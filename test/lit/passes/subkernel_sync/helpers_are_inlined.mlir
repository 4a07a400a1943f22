// RUN: ptopy-opt %s --split-input-file --verify-diagnostics -p pto-inline-backend-helpers | filecheck %s

// CHECK-NOT: @inner
// CHECK-NOT: @outer
func.func private @inner(%v: i32) -> i32 attributes {pto.ptodsl.subkernel_helper = "simt"} {
  %square = arith.muli %v, %v : i32
  return %square : i32
}
func.func private @outer(%v: i32) -> i32 attributes {pto.ptodsl.subkernel_helper = "simd"} {
  %square = func.call @inner(%v) : (i32) -> i32
  %sum = arith.addi %square, %v : i32
  return %sum : i32
}

// CHECK-LABEL: @chains_and_results(
// CHECK-NEXT: %[[SQUARE:.*]] = arith.muli %arg0, %arg0
// CHECK-NEXT: %[[SUM:.*]] = arith.addi %[[SQUARE]], %arg0
// CHECK-NEXT: %[[KEPT:.*]] = call @unmarked(%[[SUM]])
// CHECK-NEXT: return %[[KEPT]]
func.func @chains_and_results(%v: i32) -> i32 {
  %sum = func.call @outer(%v) : (i32) -> i32
  %kept = func.call @unmarked(%sum) : (i32) -> i32
  return %kept : i32
}
func.func private @unmarked(%v: i32) -> i32 {
  return %v : i32
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>

// CHECK-LABEL: @work_keeps_its_core(
// CHECK-NEXT: pto.section.vector {
// CHECK-NEXT:   pto.tadd
// CHECK-NEXT: }
// CHECK-NEXT: pto.section.vector {
// CHECK-NEXT:   pto.tadd
// CHECK-NEXT:   pto.tmul
// CHECK-NEXT: }
func.func @work_keeps_its_core(%x: !vec) {
  func.call @by_kind(%x) : (!vec) -> ()
  pto.section.vector {
    func.call @by_kind(%x) : (!vec) -> ()
    func.call @by_section(%x) : (!vec) -> ()
  }
  return
}
func.func private @by_kind(%x: !vec) attributes {pto.ptodsl.subkernel_helper = "simd", pto.kernel_kind = #pto.kernel_kind<vector>} {
  pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
  return
}
// CHECK: func.func @by_section
func.func @by_section(%x: !vec) attributes {pto.ptodsl.subkernel_helper = "simd"} {
  pto.section.vector {
    pto.tmul ins(%x, %x : !vec, !vec) outs(%x : !vec)
  }
  return
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>

// CHECK-LABEL: @a_result_cannot_leave_a_section(
// CHECK-NEXT: call @peek
// CHECK: func.func private @peek
func.func @a_result_cannot_leave_a_section(%x: !vec, %k: index) {
  %read = func.call @peek(%x, %k) : (!vec, index) -> f32
  return
}
func.func private @peek(%x: !vec, %k: index) -> f32 attributes {pto.ptodsl.subkernel_helper = "simd", pto.kernel_kind = #pto.kernel_kind<vector>} {
  %read = pto.tgetval ins(%x, %k : !vec, index) outs : f32
  return %read : f32
}

// -----

func.func private @vector_work() attributes {pto.ptodsl.subkernel_helper = "simd"} {
  pto.section.vector {
  }
  return
}
func.func @wrong_core() attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  // expected-error @below {{from cube code, but it has vector work}}
  func.call @vector_work() : () -> ()
  return
}

// -----

// expected-error @below {{is in the cycle forever -> forever}}
func.func private @forever() attributes {pto.ptodsl.subkernel_helper = "simd"} {
  func.call @forever() : () -> ()
  return
}
