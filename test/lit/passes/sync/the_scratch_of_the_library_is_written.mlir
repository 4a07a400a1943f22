// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s

!t = !pto.tile_buf<vec, 16x16xf32>
!column = !pto.tile_buf<vec, 16x1xf32, blayout=col_major>
!w = !pto.partition_tensor_view<16x16xf32>

// With no tmp, A2/A3 spreads the column at 184 KiB, where the planner may put a tile at other times.
// CHECK-LABEL: func.func @shares_its_bytes(
// CHECK:      pto.wait_flag[<PIPE_MTE3>, <PIPE_V>
// CHECK-NEXT: pto.trowexpandmul
// CHECK-NEXT: pto.barrier <PIPE_V>
// CHECK-NEXT: pto.trowexpandmul
// CHECK:      pto.wait_flag[<PIPE_V>, <PIPE_MTE2>
// CHECK-NEXT: pto.tload
func.func @shares_its_bytes(%in: !w, %out: !w, %x: !t, %y: !t, %c: !column) {
  %end = arith.constant 188416 : i64
  %high = pto.alloc_tile addr = %end : !t
  pto.tstore ins(%high : !t) outs(%out : !w)
  pto.trowexpandmul ins(%x, %c : !t, !column) outs(%x : !t)
  pto.trowexpandmul ins(%y, %c : !t, !column) outs(%y : !t)
  pto.tload ins(%in : !w) outs(%high : !t)
  return
}

func.func private @scale(%x: !t, %c: !column) {
  pto.trowexpandmul ins(%x, %c : !t, !column) outs(%x : !t)
  return
}

// CHECK-LABEL: func.func @in_a_callee(
// CHECK:      pto.wait_flag[<PIPE_MTE3>, <PIPE_V>
// CHECK-NEXT: call @scale
func.func @in_a_callee(%out: !w, %x: !t, %c: !column) {
  %end = arith.constant 188416 : i64
  %high = pto.alloc_tile addr = %end : !t
  pto.tstore ins(%high : !t) outs(%out : !w)
  func.call @scale(%x, %c) : (!t, !column) -> ()
  return
}
