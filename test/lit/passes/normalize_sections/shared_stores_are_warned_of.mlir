// RUN: ptopy-opt %s --verify-diagnostics -p pto-normalize-uncovered-tile-sections

!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!vec = !pto.tile_buf<vec, 16x16xf16>
!view = !pto.tensor_view<16x16xf16>
!part = !pto.partition_tensor_view<16x16xf16>
func.func private @mark(%p: !pto.ptr<f16>, %i: index, %v: f16) {
  pto.store %v, %p[%i] : !pto.ptr<f16>, f16
  return
}
func.func private @bump(%p: !pto.ptr<f16>, %i: index) {
  %old = pto.load %p[%i] : !pto.ptr<f16> -> f16
  %new = arith.addf %old, %old : f16
  // expected-warning @+1 {{updates an element on both cores at once}}
  pto.store %new, %p[%i] : !pto.ptr<f16>, f16
  return
}
func.func @kernel(%p: !pto.ptr<f16>, %q: !pto.ptr<f16>, %v: f16, %m: !mat, %x: !vec) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %beyond = arith.constant 256 : index
  %view = pto.make_tensor_view %p, shape = [%c16, %c16], strides = [%c16, %c1] : !view
  %all = pto.partition_view %view, offsets = [%c0, %c0], sizes = [%c16, %c16] : !view -> !part
  pto.tload ins(%all : !part) outs(%m : !mat)
  pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
  pto.store %v, %p[%beyond] : !pto.ptr<f16>, f16
  call @bump(%q, %c0) : (!pto.ptr<f16>, index) -> ()
  // expected-warning @+1 {{stores to GM on both cores, in a race with one core's work}}
  call @mark(%p, %c1, %v) : (!pto.ptr<f16>, index, f16) -> ()
  return
}
