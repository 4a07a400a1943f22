// RUN: ptopy compile %s --pto-backend=vpto --emit-vpto | filecheck %s

!f = !pto.vreg<64xf32>
!m = !pto.mask<b32>
!p = !pto.ptr<f32, ub>
!t = !pto.tile_buf<vec, 1x64xf32>

module attributes {pto.target_arch = "a5"} {
  // CHECK:     pto.kernel_kind = #pto.kernel_kind<vector>
  // CHECK-NOT: pto.{{mad|alloc_tile|section}}
  // CHECK:     pto.castptr
  // CHECK:     pto.vlds
  // CHECK:     pto.vsts
  // CHECK-NOT: pto.mad
  // CHECK:     pto.kernel_kind = #pto.kernel_kind<cube>
  // CHECK-NOT: pto.vlds
  // CHECK:     pto.mad
  // CHECK-NOT: pto.vlds
  func.func @mixed(%a: !pto.ptr<f16, l0a>, %b: !pto.ptr<f16, l0b>, %c: !pto.ptr<f32, l0c>, %n: i64)
      attributes {pto.entry} {
    %tile = pto.alloc_tile : !t
    %p = pto.tile_buf_addr %tile : !t -> !p
    pto.mad %a, %b, %c, %n, %n, %n : !pto.ptr<f16, l0a>, !pto.ptr<f16, l0b>, !pto.ptr<f32, l0c>, i64, i64, i64
    %few = pto.pset_b32 "PAT_VL8" : !m
    %at = arith.constant 0 : index
    %lanes = pto.vlds %p[%at] : !p -> !f
    pto.vsts %lanes, %p[%at], %few : !f, !p, !m
    return
  }
}
