// RUN: ptopy-opt %s --split-input-file --verify-diagnostics -p vpto-split-cv-module | filecheck %s

!vec = !pto.tile_buf<vec, 16x16xf32>
!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!win16 = !pto.partition_tensor_view<16x16xf16>

// CHECK:      module attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
// CHECK-NEXT:   func.func @kernel(
// CHECK-NEXT:     pto.tadd
// CHECK-NEXT:     pto.barrier
// CHECK-NEXT:     pto.tmul
// CHECK-NEXT:     return
// CHECK-NEXT:   }
// CHECK-NEXT:   func.func @plain(
// CHECK:      module attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
// CHECK-NEXT:   func.func @kernel(
// CHECK-NEXT:     pto.barrier
// CHECK-NEXT:     call @cube_only
// CHECK-NEXT:     return
// CHECK-NEXT:   }
// CHECK-NEXT:   func.func private @cube_only(
// CHECK:        func.func @plain(
func.func @kernel(%x: !vec, %w: !win16, %m: !mat) attributes {pto.entry} {
  pto.section.vector {
    pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
  }
  pto.barrier <PIPE_ALL>
  func.call @cube_only(%w, %m) : (!win16, !mat) -> ()
  pto.section.vector {
    pto.tmul ins(%x, %x : !vec, !vec) outs(%x : !vec)
  }
  return
}
func.func private @cube_only(%w: !win16, %m: !mat) attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
  pto.tload ins(%w : !win16) outs(%m : !mat)
  return
}
func.func @plain() {
  return
}

// -----

// CHECK:      module attributes {pto.backend = "vpto"} {
// CHECK-NEXT:   module attributes {pto.backend = "vpto", pto.kernel_kind = #pto.kernel_kind<cube>} {
// CHECK-NEXT:     func.func @sole_child_is_merged
module {
  module attributes {pto.backend = "vpto"} {
    func.func @sole_child_is_merged() {
      pto.section.cube {
      }
      return
    }
  }
}
// EXAMPLE: vpto-split-cv-module

// -----

// CHECK-LABEL: @emitc_child_is_left
// CHECK-NEXT: pto.section.cube
module {
  module attributes {pto.backend = "emitc"} {
    func.func @emitc_child_is_left() {
      pto.section.cube {
      }
      return
    }
  }
}

// -----

module attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  func.func @wrong_kind() {
    // expected-error @below {{conflicts with explicit pto.kernel_kind}}
    pto.section.cube {
    }
    return
  }
}

// -----

func.func @nested() {
  pto.section.cube {
    // expected-error @below {{is not allowed inside another section}}
    pto.section.cube {
    }
  }
  return
}

// -----

// expected-error @below {{must contain a section}}
func.func @idle() attributes {pto.entry} {
  return
}
func.func @busy() {
  pto.section.cube {
  }
  return
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>

// expected-error @below {{has work outside its sections}}
func.func @uncovered(%x: !vec) {
  pto.section.cube {
  }
  pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
  return
}
