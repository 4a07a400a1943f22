// RUN: ptopy-opt %s -p pto-materialize-tileop-sections | filecheck %s --check-prefix=EFFECTS
// RUN: ptopy compile %s --enable-insert-sync --verify-sync --emit-pto-ir | filecheck %s
// RUN: ptopy compile %s --enable-inject-barrier-all-sync --emit-pto-ir | ptopy check -
// RUN: not ptopy compile %s 2>&1 | filecheck %s --check-prefix=CPP

!f = !pto.vreg<64xf32>
!m = !pto.mask<b32>
!p = !pto.ptr<f32, ub>
!t = !pto.tile_buf<vec, 1x64xf32>
!v = !pto.partition_tensor_view<1x64xf32>

module attributes {pto.target_arch = "a5"} {
  // EFFECTS: pto.tileop.effects = ["read", "none", "write"]
  // EFFECTS-SAME: pto.tileop.kind = "vector"
  // EFFECTS-NEXT: pto.section.vector
  // CPP: 'pto.pset_b32' op is a micro-op, which has no C++ form
  func.func private @double(%from: !t, %unused: !t, %to: !t) attributes {pto.tileop.helper} {
    %at = arith.constant 0 : index
    %p = pto.tile_buf_addr %from : !t -> !p
    %q = pto.tile_buf_addr %to : !t -> !p
    %all = pto.pset_b32 "PAT_ALL" : !m
    %a = pto.vlds %p[%at] : !p -> !f
    %b = pto.vadd %a, %a, %all : !f, !f, !m -> !f
    pto.vsts %b, %q[%at], %all : !f, !p, !m
    return
  }

  // CHECK:      pto.tload
  // CHECK:      pto.wait_flag[<PIPE_MTE2>, <PIPE_V>
  // CHECK-NEXT: pto.vecscope {
  // CHECK-NOT:    _flag
  // CHECK:      }
  // CHECK-NEXT: pto.set_flag[<PIPE_V>, <PIPE_MTE3>
  // CHECK:      pto.tstore
  func.func @kernel(%x: !v, %y: !v) attributes {pto.entry} {
    %in = pto.alloc_tile : !t
    %out = pto.alloc_tile : !t
    pto.tload ins(%x : !v) outs(%in : !t)
    func.call @double(%in, %in, %out) : (!t, !t, !t) -> ()
    pto.tstore ins(%out : !t) outs(%y : !v)
    return
  }
}
// EXAMPLE: pto-materialize-tileop-sections
