// RUN: ptopy check %s
// RUN: not ptopy prove %s | filecheck %s

// Today's library ends trowsum with a barrier, which a proof must not lean on.
// CHECK: 'pto.trowsum'
// CHECK: refuted
!wide = !pto.tile_buf<vec, 8x128xf32>
!column = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>
!row = !pto.tile_buf<vec, 1x8xf32>
func.func @k(%by: f32) {
  %low = arith.constant 0 : i64
  %middle = arith.constant 4096 : i64
  %high = arith.constant 8192 : i64
  %x = pto.alloc_tile addr = %low : !wide
  %tmp = pto.alloc_tile addr = %middle : !wide
  %sums = pto.alloc_tile addr = %high : !column
  %flat = pto.alloc_tile addr = %high : !row
  pto.texpands ins(%by : f32) outs(%x : !wide)
  pto.barrier <PIPE_V>
  pto.trowsum ins(%x, %tmp : !wide, !wide) outs(%sums : !column)
  pto.tmuls ins(%flat, %by : !row, f32) outs(%flat : !row)
  return
}
