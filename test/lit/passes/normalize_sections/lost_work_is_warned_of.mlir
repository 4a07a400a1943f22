// RUN: ptopy-opt %s --split-input-file --verify-diagnostics -p pto-validate-physical-section-boundaries

!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!vec = !pto.tile_buf<vec, 16x16xf16>
!part = !pto.partition_tensor_view<16x16xf16>
func.func private @both(%in: !part, %m: !mat, %x: !vec) {
  pto.tload ins(%in : !part) outs(%m : !mat)
  pto.tload ins(%in : !part) outs(%x : !vec)
  return
}
func.func private @halves(%in: !part, %m: !mat, %x: !vec) {
  call @both(%in, %m, %x) : (!part, !mat, !vec) -> ()
  return
}
func.func private @whole(%in: !part, %m: !mat, %x: !vec) {
  call @both(%in, %m, %x) : (!part, !mat, !vec) -> ()
  return
}
func.func @kernel(%in: !part, %m: !mat, %x: !vec) {
  pto.section.vector {
    // expected-warning @+1 {{needs the cube core, but stands in vector code}}
    pto.tload ins(%in : !part) outs(%m : !mat)
    // expected-warning @+1 {{calls 'halves', which has cube work too, only in vector code}}
    func.call @halves(%in, %m, %x) : (!part, !mat, !vec) -> ()
    func.call @whole(%in, %m, %x) : (!part, !mat, !vec) -> ()
  }
  pto.section.cube {
    func.call @whole(%in, %m, %x) : (!part, !mat, !vec) -> ()
  }
  return
}

// -----

// expected-error @+1 {{has the unknown pto.ptodsl.subkernel_helper 'vector'}}
func.func private @misnamed() attributes {pto.ptodsl.subkernel_helper = "vector"}
