// RUN: DIAGNOSTICS -p pto-verify-subkernel-pipe-contract

!vec = !pto.tile_buf<vec, 16x16xf32>
!win = !pto.partition_tensor_view<16x16xf32>

func.func private @vector_only(%x: !vec) attributes {pto.ptodsl.subkernel_helper = "simd"} {
  pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
  return
}
func.func private @threads_are_not_checked(%x: !vec, %g: !win) attributes {pto.ptodsl.subkernel_helper = "simt"} {
  pto.tload ins(%g : !win) outs(%x : !vec)
  return
}

// -----

!vec = !pto.tile_buf<vec, 16x16xf32>
!win = !pto.partition_tensor_view<16x16xf32>

func.func private @fetch(%x: !vec, %g: !win) {
  // expected-error @below {{of the simd helper 'reaches_a_load': it runs on PIPE_MTE2, not PIPE_V}}
  pto.tload ins(%g : !win) outs(%x : !vec)
  return
}
func.func private @reaches_a_load(%x: !vec, %g: !win) attributes {pto.ptodsl.subkernel_helper = "simd"} {
  func.call @fetch(%x, %g) : (!vec, !win) -> ()
  return
}
// EXAMPLE: pto-verify-subkernel-pipe-contract

// -----

func.func private @product() attributes {pto.ptodsl.subkernel_helper = "cube"} {
  return
}
func.func private @calls_another_role() attributes {pto.ptodsl.subkernel_helper = "simd"} {
  // expected-error @below {{different pipe role}}
  func.call @product() : () -> ()
  return
}
