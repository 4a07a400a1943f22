// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s

!t = !pto.tile_buf<vec, 1x64xf32>
!v = !pto.partition_tensor_view<1x64xf32>
!p = !pto.ptr<f32, ub>
!f = !pto.vreg<64xf32>

module attributes {pto.target_arch = "a5", pto.backend = "vpto"} {
  // The first scope stays in its tile. The second may go anywhere, but says that it does not.
  // CHECK-LABEL: func.func @beside_a_load
  // CHECK:       pto.tload
  // CHECK-NOT:   pto.wait_flag
  // CHECK:       pto.vlds %{{[a-z0-9]+}}[%c0]
  // CHECK-NOT:   pto.wait_flag
  // CHECK:       pto.vlds %{{[a-z0-9]+}}[%arg1]
  // CHECK:       pto.wait_flag[<PIPE_MTE2>, <PIPE_V>
  // CHECK-NEXT:  pto.vecscope
  // CHECK-NEXT:  pto.vlds %{{[a-z0-9]+}}[%c64]
  func.func @beside_a_load(%view: !v, %any: index) {
    %c0 = arith.constant 0 : index
    %c64 = arith.constant 64 : index
    %low = arith.constant 0 : i64
    %high = arith.constant 256 : i64
    %first = pto.alloc_tile addr = %low : !t
    %second = pto.alloc_tile addr = %high : !t
    %own = pto.tile_buf_addr %first : !t -> !p
    %bound = pto.tile_buf_addr %first {pto.in_bounds} : !t -> !p
    pto.tload ins(%view : !v) outs(%second : !t)
    pto.vecscope {
      %x = pto.vlds %own[%c0] : !p -> !f
    }
    pto.vecscope {
      %x = pto.vlds %bound[%any] : !p -> !f
    }
    pto.vecscope {
      %x = pto.vlds %own[%c64] : !p -> !f
    }
    return
  }

  // CHECK-LABEL: func.func @made_inside
  // CHECK:       pto.wait_flag[<PIPE_MTE2>, <PIPE_V>
  // CHECK-NEXT:  pto.vecscope
  func.func @made_inside(%view: !v, %any: index) {
    %low = arith.constant 0 : i64
    %high = arith.constant 256 : i64
    %first = pto.alloc_tile addr = %low : !t
    %second = pto.alloc_tile addr = %high : !t
    pto.tload ins(%view : !v) outs(%second : !t)
    pto.vecscope {
      %free = pto.tile_buf_addr %first : !t -> !p
      %x = pto.vlds %free[%any] : !p -> !f
    }
    return
  }
}
