// RUN: ptopy-opt %s -p pto-plan-memory | filecheck %s

!f = !pto.vreg<64xf32>
!m = !pto.mask<b32>
!p = !pto.ptr<f32, ub>
!t = !pto.tile_buf<vec, 640x64xf32>

module attributes {pto.target_arch = "a5"} {
  // The two tiles do not fit side by side.
  // CHECK-COUNT-2: pto.alloc_tile addr = %c0
  func.func @in_turn(%at: index, %all: !m) {
    %first = pto.alloc_tile : !t
    %p = pto.tile_buf_addr %first : !t -> !p
    %a = pto.vlds %p[%at] : !p -> !f
    %b = pto.vexp %a, %all : !f, !m -> !f
    %second = pto.alloc_tile : !t
    %q = pto.tile_buf_addr %second : !t -> !p
    pto.vsts %b, %q[%at], %all : !f, !p, !m
    return
  }
}
