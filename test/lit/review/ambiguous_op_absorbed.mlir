// RUN: ptopy-opt %s -p pto-normalize-uncovered-tile-sections --review ambiguous-op-absorbed=reviewed 2>&1 | filecheck %s --check-prefix=REVIEWED
// RUN: not ptopy-opt %s -p pto-normalize-uncovered-tile-sections --review ambiguous-op-absorbed=suggested 2>&1 | filecheck %s --check-prefix=SUGGESTED
// RUN: not ptopy-opt %s -p pto-normalize-uncovered-tile-sections --review ambiguous-op-absorbed=fixed 2>&1 | filecheck %s --check-prefix=FIXED

!vec = !pto.tile_buf<vec, 16x16xf32>
!mat = !pto.tile_buf<mat, 16x16xf16, blayout=col_major, slayout=row_major>
!win16 = !pto.partition_tensor_view<16x16xf16>

// REVIEWED:      pto.section.vector {
// REVIEWED-NEXT:   scf.for
// REVIEWED-NEXT:     pto.tadd
// REVIEWED-NEXT:     pto.tprefetch
// SUGGESTED: error: {{.*}}ambiguous op(s): 'pto.tprefetch'
// FIXED: error: {{.*}}saw both vector-like and cube-like ops
// FIXED: note: 'pto.tprefetch' needs the cube core
func.func @warm_and_add(%x: !vec, %w: !win16, %m: !mat, %n: index) {
  scf.for %i = %n to %n step %n {
    pto.tadd ins(%x, %x : !vec, !vec) outs(%x : !vec)
    pto.tprefetch ins(%w : !win16) outs(%m : !mat)
  }
  return
}
