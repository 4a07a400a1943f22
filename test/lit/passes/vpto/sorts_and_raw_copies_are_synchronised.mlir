// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s

!g = !pto.ptr<f32, gm>
!p = !pto.ptr<f32, ub>

module attributes {pto.target_arch = "a5", pto.kernel_kind = #pto.kernel_kind<vector>} {
  // CHECK:      pto.copy_gm_to_ubuf
  // CHECK:      pto.wait_flag[<PIPE_MTE2>, <PIPE_V>
  // CHECK-NEXT: pto.vmrgsort4
  // CHECK:      pto.wait_flag[<PIPE_V>, <PIPE_S>
  // CHECK-NEXT: pto.get_vms4_sr
  func.func @merge(%g: !g, %p: !p, %q: !p, %n: i64, %no: i1) -> i16 {
    pto.copy_gm_to_ubuf %g, %p, %n, %n, %n, %n, %n, %no, %n, %n, %n : !g, !p, i64, i64, i64, i64, i64, i1, i64, i64, i64
    pto.vmrgsort4 %q, %p, %p, %p, %p, %n, %n : !p, !p, !p, !p, !p, i64, i64
    %taken:4 = pto.get_vms4_sr : i16, i16, i16, i16
    return %taken#0 : i16
  }
}
