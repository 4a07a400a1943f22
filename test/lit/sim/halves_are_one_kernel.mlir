// RUN: not ptopy check %s 2>&1 | filecheck %s
// RUN: not ptopy check %s --function both 2>&1 | filecheck %s
// RUN: ptopy run %s | filecheck %s --check-prefix=RAN
// RUN: ptopy run %s --function both --function both | filecheck %s --check-prefix=RAN

// A Cube and a Vector child export one name, so they run together though they never signal each other.

!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!vec = !pto.tile_buf<vec, 16x16xf16>
!window = !pto.partition_tensor_view<16x16xf16>

module {
  module attributes {pto.kernel_kind = #pto.kernel_kind<cube>} {
    func.func @both(%in: !window, %middle: !window, %out: !window) {
      %m = pto.alloc_tile : !mat
      pto.tload ins(%in : !window) outs(%m : !mat)
      pto.barrier <PIPE_ALL>
      pto.tstore ins(%m : !mat) outs(%middle : !window)
      pto.barrier <PIPE_ALL>
      return
    }
  }
  module attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
    func.func @both(%in: !window, %middle: !window, %out: !window) {
      %v = pto.alloc_tile : !vec
      pto.tload ins(%middle : !window) outs(%v : !vec)
      pto.barrier <PIPE_ALL>
      pto.tstore ins(%v : !vec) outs(%out : !window)
      pto.barrier <PIPE_ALL>
      return
    }
  }
}

// CHECK: error: 'pto.tload' op reads bytes 0 to 512 of %middle on PIPE_MTE2 of vector0, in a RAW race with 'pto.tstore' on PIPE_MTE3 of cube
// CHECK: (1 kernel,

// RAN: %middle: 256 of float16, written
// RAN: %out: 256 of float16, written
