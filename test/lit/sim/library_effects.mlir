// RUN: not ptopy check %s 2>&1 | filecheck %s

// Each kernel would be right if the A2/A3 library did only what its manual says.

!half = !pto.tile_buf<vec, 2x16xf16, valid=2x5>
!both = !pto.tile_buf<vec, 2x16xf16, valid=2x10>

func.func @joined_on_the_scalar_unit(%out: !pto.partition_tensor_view<2x10xf16>) {
  %x = pto.alloc_tile : !half
  %y = pto.alloc_tile : !both
  pto.tconcat ins(%x, %x : !half, !half) outs(%y : !both)
  pto.set_flag[<PIPE_V>, <PIPE_MTE3>, <EVENT_ID0>]
  pto.wait_flag[<PIPE_V>, <PIPE_MTE3>, <EVENT_ID0>]
  // CHECK: error: 'pto.tstore' op reads bytes 10 to 52 of %y on PIPE_MTE3, in a RAW race with 'pto.tconcat' on PIPE_S
  pto.tstore ins(%y : !both) outs(%out : !pto.partition_tensor_view<2x10xf16>)
  pto.barrier <PIPE_ALL>
  return
}

!wide = !pto.tile_buf<vec, 8x256xf16>
!row = !pto.tile_buf<vec, 1x256xf16>

func.func @written_in_strips(%x: !wide, %bias: !row, %y: !wide, %z: !wide) {
  pto.tcolexpandadd ins(%x, %bias : !wide, !row) outs(%y : !wide)
  // CHECK: error: 'pto.trelu' op reads bytes 0 to 4096 of %y on PIPE_V, in a RAW race with 'pto.tcolexpandadd'
  pto.trelu ins(%y : !wide) outs(%z : !wide)
  return
}

!part = !pto.tile_buf<vec, 2x32xi16, valid=2x20, pad=2>
!padded = !pto.tile_buf<vec, 2x32xi16, pad=2>

func.func @padded_alike(%x: !part, %y: !padded) {
  // CHECK: warning: 'pto.tfillpad' op goes wrong on A2/A3, where the library leaves the rest of the last valid block alone
  // CHECK: note: give src no pad
  pto.tfillpad ins(%x : !part) outs(%y : !padded)
  return
}
