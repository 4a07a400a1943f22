// RUN: ptopy-opt %s -p pto-plan-memory,canonicalize | filecheck %s

!vec = !pto.tile_buf<vec, 16x16xf32>
!win = !pto.partition_tensor_view<16x16xf32>

// The caller's tile lives across the call, so it cannot share the callee's address.
// CHECK-LABEL: @launch
// CHECK: arith.constant 1024 : i64
// CHECK-LABEL: func.func @work
// CHECK: arith.constant 0 : i64
module attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  module {
    func.func private @work()
    func.func @launch(%g: !win) attributes {pto.entry} {
      %x = pto.alloc_tile : !vec
      pto.tload ins(%g : !win) outs(%x : !vec)
      func.call @work() : () -> ()
      pto.tstore ins(%x : !vec) outs(%g : !win)
      return
    }
  }
  module {
    func.func @work() attributes {pto.visibility = "external"} {
      %x = pto.alloc_tile : !vec
      pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
      return
    }
  }
}
