// RUN: ptopy compile %s --enable-insert-sync --review helper-single-pipe=reviewed 2>&1 | filecheck %s --check-prefix=REVIEWED
// RUN: not ptopy compile %s --enable-insert-sync --review helper-single-pipe=suggested 2>&1 | filecheck %s --check-prefix=SUGGESTED
// RUN: ptopy compile %s --enable-insert-sync --review helper-single-pipe=fixed 2>&1 | filecheck %s --check-prefix=FIXED

!vec = !pto.tile_buf<vec, 16x16xf32>
!win = !pto.partition_tensor_view<16x16xf32>

// The store waits for V, and so races the load on MTE2.
// REVIEWED:      TLOAD(
// REVIEWED-NEXT: set_flag(PIPE_V, PIPE_MTE3,
// REVIEWED-NEXT: wait_flag(PIPE_V, PIPE_MTE3,
// REVIEWED-NEXT: TSTORE(
// SUGGESTED: error: 'pto.tload' op violates PTODSL subkernel pipe contract
// FIXED:      TLOAD(
// FIXED-NEXT: set_flag(PIPE_MTE2, PIPE_MTE3,
// FIXED-NEXT: wait_flag(PIPE_MTE2, PIPE_MTE3,
// FIXED-NEXT: TSTORE(
func.func private @fetch(%g: !win, %x: !vec) attributes {pto.ptodsl.subkernel_helper = "simd"} {
  pto.tload ins(%g : !win) outs(%x : !vec)
  return
}
func.func @relay(%from: !win, %g: !win) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %x = pto.alloc_tile : !vec
  func.call @fetch(%from, %x) : (!win, !vec) -> ()
  pto.tstore ins(%x : !vec) outs(%g : !win)
  return
}
