// RUN: ptopy-opt %s --pto-arch=a5 -p pto-lift-scale-bindings | filecheck %s

!left = !pto.tile_buf<left, 32x64xf8E4M3FN, blayout=col_major, slayout=row_major>
!staged = !pto.tile_buf<mat, 32x2x!pto.f8E8M0, slayout=row_major, fractal=32>
!scales = !pto.tile_buf<scaling, 32x2x!pto.f8E8M0, slayout=row_major, fractal=32>
// The factor is allocated after the copy, the copy is in a branch, and the binding is made twice.
// CHECK:      pto.alloc_tile {{.*}}<left
// CHECK-NEXT: pto.tget_scale_addr
// CHECK-NEXT: scf.if
// CHECK:      pto.tmov
// CHECK-NOT:  pto.tget_scale_addr
func.func @late(%staged: !staged, %fresh: i1) {
  %scales = pto.alloc_tile : !scales
  scf.if %fresh {
    pto.tmov ins(%staged : !staged) outs(%scales : !scales)
  }
  %left = pto.alloc_tile : !left
  pto.tget_scale_addr ins(%left : !left) outs(%scales : !scales)
  pto.tget_scale_addr ins(%left : !left) outs(%scales : !scales)
  return
}
// EXAMPLE: pto-lift-scale-bindings
