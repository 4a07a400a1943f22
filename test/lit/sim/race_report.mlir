// RUN: not ptopy check %s 2>&1 | filecheck %s

// The flag covers each trip's load, but nothing keeps the next load from a tile that is still being read.

!row = !pto.tile_buf<vec, 1x64xf32>
!window = !pto.partition_tensor_view<1x64xf32>

func.func @accumulate(%in: !window, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = pto.alloc_tile : !row
  %sum = pto.alloc_tile : !row
  scf.for %i = %c0 to %n step %c1 {
    pto.barrier <PIPE_MTE2>
    pto.tload ins(%in : !window) outs(%x : !row)
    pto.set_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
    pto.wait_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
    pto.barrier <PIPE_V>
    pto.tadd ins(%x, %x : !row, !row) outs(%sum : !row)
  }
  return
}

// CHECK: race_report.mlir:15:5: error: 'pto.tload' op writes bytes 0 to 256 of %x on PIPE_MTE2, in a WAR race with 'pto.tadd' on PIPE_V
// CHECK: race_report.mlir:19:5: note: 'pto.tadd' op reads them, and may not have finished
// CHECK: note: seen with %n = 2
// CHECK: note: put pto.set_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID0>] after the earlier op, and pto.wait_flag[<PIPE_V>, <PIPE_MTE2>, <EVENT_ID0>] before the later
// CHECK: 1 error, 0 warnings
