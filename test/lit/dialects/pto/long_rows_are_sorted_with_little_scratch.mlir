// RUN: DIAGNOSTICS

// A5's library counts a row's bytes to call it long, and then pads only the last run.
!src = !pto.tile_buf<vec, 1x2112xf32, valid=1x2050>
!idx = !pto.tile_buf<vec, 1x2112xui32, valid=1x2050>
!dst = !pto.tile_buf<vec, 1x4224xf32, valid=1x4100>

module attributes {pto.target_arch = "a5"} {
  func.func @sort(%src: !src, %idx: !idx, %dst: !dst, %run: !pto.tile_buf<vec, 1x32xf32>, %less: !pto.tile_buf<vec, 1x16xf32>) {
    pto.tsort32 ins(%src, %idx, %run : !src, !idx, !pto.tile_buf<vec, 1x32xf32>) outs(%dst : !dst)
    // expected-error @below {{expects tmp to hold 128 bytes}}
    pto.tsort32 ins(%src, %idx, %less : !src, !idx, !pto.tile_buf<vec, 1x16xf32>) outs(%dst : !dst)
    return
  }
}
