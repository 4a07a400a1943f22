// RUN: ptopy-opt %s --pto-arch=a5 -p pto-insert-sync | filecheck %s

!vec = !pto.tile_buf<vec, 16x16xf32>
!win = !pto.partition_tensor_view<16x16xf32>

// CHECK:      pto.wait_flag[<PIPE_MTE2>, <PIPE_V>,
// CHECK-NEXT: pto.section.simt
// CHECK-NOT:  _flag
// CHECK:      }
// CHECK-NEXT: pto.set_flag[<PIPE_V>, <PIPE_MTE3>,
func.func @threads(%g: !win, %x: !vec, %k: index) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  pto.tload ins(%g : !win) outs(%x : !vec)
  pto.section.simt<<<32, 1, 1>>> {
    %p = pto.tile_buf_addr %x : !vec -> !pto.ptr<f32, ub>
    %v = pto.load_scalar %p[%k] : !pto.ptr<f32, ub> -> f32
    pto.store_scalar %v, %p[%k] : !pto.ptr<f32, ub>, f32
  }
  pto.tstore ins(%x : !vec) outs(%g : !win)
  return
}
