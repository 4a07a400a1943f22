// RUN: ptopy review %s --summary | filecheck %s
// RUN: ptopy-opt %s -p pto-normalize-uncovered-tile-sections --review ambiguous-op-absorbed=reviewed | filecheck %s --check-prefix=REVIEWED

// CHECK:      ambiguous-op-absorbed: differs
// CHECK-NEXT:   reviewed   makes invalid IR: 'pto.tpush' op must be inside a cube
// CHECK-NEXT:   suggested  refused: {{.*}}ambiguous op(s): 'pto.tpush'
// CHECK-NEXT:   fixed      refused: 'pto.tpush' op must be inside a cube

// REVIEWED:      pto.section.vector {
// REVIEWED-NEXT:   scf.for
// REVIEWED-NEXT:     pto.tpush
!sums = !pto.tile_buf<acc, 32x32xf32, blayout=col_major, slayout=row_major, fractal=1024>
!vec = !pto.tile_buf<vec, 8x8xf32>
func.func @feed(%ring: i32, %step: index, %sums: !sums, %x: !vec) attributes {pto.target_arch = "a5"} {
  %fifo = pto.initialize_l2l_pipe {dir_mask = 1, slot_size = 4096, slot_num = 4, flag_base = 2}(%ring : i32) -> !pto.pipe
  pto.section.cube {
  }
  scf.for %i = %step to %step step %step {
    pto.tpush(%sums, %fifo : !sums, !pto.pipe) {split = 0}
    pto.tabs ins(%x : !vec) outs(%x : !vec)
  }
  return
}
