// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s

!vec = !pto.tile_buf<vec, 16x16xf32>
!win = !pto.partition_tensor_view<16x16xf32>

// CHECK-LABEL: @launch
// CHECK:      pto.wait_flag[<PIPE_MTE2>, <PIPE_V>,
// CHECK-NEXT: call @double
module attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  module {
    func.func private @double(!vec)
    func.func @launch(%g: !win, %x: !vec) attributes {pto.entry} {
      pto.tload ins(%g : !win) outs(%x : !vec)
      func.call @double(%x) : (!vec) -> ()
      return
    }
  }
  module {
    func.func @double(%x: !vec) attributes {pto.visibility = "external"} {
      pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
      return
    }
  }
}
