// RUN: ptopy compile %s --optimize --emit-vpto -o %t 2>&1 | filecheck %s
// RUN: filecheck %s --check-prefix=IR --input-file %t

!t = !pto.tile_buf<vec, 16x64xf32>
!w = !pto.partition_tensor_view<16x64xf32>

// CHECK: slots for
// CHECK-NOT: could not be proved
// IR: pto.mte_gm_ub
// IR: pto.mte_ub_gm
module attributes {pto.target_arch = "a5", pto.backend = "vpto", pto.kernel_kind = #pto.kernel_kind<vector>} {
  func.func @stream(%from: !w, %to: !w, %n: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %x = pto.alloc_tile : !t
    scf.for %i = %c0 to %n step %c1 {
      pto.tload ins(%from : !w) outs(%x : !t)
      pto.tstore ins(%x : !t) outs(%to : !w)
    }
    return
  }
}
