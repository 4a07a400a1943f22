// RUN: ptopy-opt %s -p pto-expand-tile-ops | filecheck %s

!t = !pto.tile_buf<vec, 8x64xf32, valid=?x?>
!all = !pto.tensor_view<?x?xf32>
!v = !pto.partition_tensor_view<8x?xf32>

module attributes {pto.target_arch = "a5"} {
  module attributes {pto.backend = "vpto"} {
    // The valid shape is known where it is used, so it needs no place on the stack.
    // CHECK-LABEL: func.func @tail
    // CHECK-NOT:   pto.declare_struct
    // CHECK:       %[[TILE:[^ ]+]] = pto.castptr %c512_i64 : i64 -> !pto.ptr<f32, ub>
    // CHECK-NEXT:  pto.mte_gm_ub %{{[^ ]+}}, %[[TILE]], %c0_i64, %c40_i64 nburst(%c8_i64, %c400_i64, %c256_i64)
    // CHECK-NEXT:  return
    func.func @tail(%gm: !pto.ptr<f32>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c8 = arith.constant 8 : index
      %c10 = arith.constant 10 : index
      %c100 = arith.constant 100 : index
      %at = arith.constant 512 : i64
      %tile = pto.alloc_tile addr = %at valid_row = %c8 valid_col = %c8 : !t
      pto.set_validshape %tile, %c8, %c10 : !t
      %all = pto.make_tensor_view %gm, shape = [%c8, %c100], strides = [%c100, %c1] : !all
      %part = pto.partition_view %all, offsets = [%c0, %c0], sizes = [%c8, %c10] : !all -> !v
      pto.tload ins(%part : !v) outs(%tile : !t)
      return
    }

    // CHECK-LABEL: func.func @flush
    // CHECK-NEXT:  pto.cmo.cacheinvalid %{{[^ ]+}} single_cache_line : !pto.ptr<f32, gm>
    func.func @flush(%part: !v) {
      pto.cmo.cacheinvalid %part single_cache_line : !v
      return
    }

    // CHECK-LABEL: func.func private @declared(!pto.ptr<f32, ub>, index, index, i32, !pto.ptr<f32, gm>, index, index, index)
    func.func private @declared(!t, i32, !v)
  }

  // CHECK-LABEL: func.func @for_the_library
  // CHECK-NEXT:  pto.tload
  module attributes {pto.backend = "emitc"} {
    func.func @for_the_library(%tile: !t, %part: !v) {
      pto.tload ins(%part : !v) outs(%tile : !t)
      return
    }
  }
}
// EXAMPLE: pto-expand-tile-ops
