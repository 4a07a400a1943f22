// RUN: ptopy-opt %s -p pto-insert-sync --graph-sync-solver-event-id-max=2 2>&1 | filecheck %s --check-prefix=NARROW
// RUN: ptopy-opt %s -p pto-insert-sync --graph-sync-solver-event-id-max=0 2>&1 | filecheck %s --check-prefix=NONE
// RUN: ptopy-opt %s -p pto-insert-sync --graph-sync-solver-event-id-max=2 --pto-arch=a5 2>&1 | filecheck %s --check-prefix=LOCKS

!t = !pto.tile_buf<vec, 16x16xf32>
!w = !pto.partition_tensor_view<16x16xf32>
!ring = !pto.multi_tile_buf<vec, 16x16xf32, count=3>

// NARROW-DAG: .mlir:{{[0-9]+}}:5: remark: 'pto.tload' op {{.*}} PIPE_V -> PIPE_MTE2, so its ring is narrowed from 3 ids to 1
// NARROW-DAG: .mlir:{{[0-9]+}}:5: remark: 'pto.texp' op {{.*}} PIPE_MTE2 -> PIPE_V, so its flag is set just before the wait

// NONE-DAG: remark: 'pto.tload' op {{.*}}, so a full barrier takes the place of its flag
// NONE-DAG: remark: 'pto.texp' op {{.*}}, so a full barrier takes the place of its flag

// LOCKS-DAG: remark: 'pto.texp' op {{.*}}, so its flag spills to lock 3
// LOCKS-DAG: pto.get_buf_dyn
func.func @read_ahead(%in: !w, %y: !t, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %ring = pto.alloc_multi_tile : !ring
  %first = pto.multi_tile_get %ring[%c0] : !ring -> !t
  %second = pto.multi_tile_get %ring[%c1] : !ring -> !t
  pto.tload ins(%in : !w) outs(%first : !t)
  pto.tload ins(%in : !w) outs(%second : !t)
  scf.for %i = %c0 to %n step %c1 {
    %j = arith.addi %i, %c2 : index
    %slot_j = arith.remui %j, %c3 : index
    %slot_i = arith.remui %i, %c3 : index
    %ahead = pto.multi_tile_get %ring[%slot_j] : !ring -> !t
    %now = pto.multi_tile_get %ring[%slot_i] : !ring -> !t
    pto.tload ins(%in : !w) outs(%ahead : !t)
    pto.texp ins(%now : !t) outs(%y : !t)
  }
  return
}
