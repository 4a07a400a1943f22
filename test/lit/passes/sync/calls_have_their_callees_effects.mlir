// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s

!t = !pto.tile_buf<vec, 16x16xf32>
!w = !pto.partition_tensor_view<16x16xf32>

func.func private @unknown(!t)

// A caller passes one tile for both, so they are ordered in here.
// CHECK-LABEL: func.func private @given_one_tile_twice(
// CHECK: pto.wait_flag[<PIPE_MTE2>, <PIPE_MTE3>, <EVENT_ID0>]
func.func private @given_one_tile_twice(%in: !w, %out: !w, %x: !t, %y: !t) {
  pto.tload ins(%in : !w) outs(%x : !t)
  pto.tstore ins(%y : !t) outs(%out : !w)
  return
}

func.func private @exp_of(%x: !t, %y: !t) {
  pto.texp ins(%x : !t) outs(%y : !t)
  return
}

// The callee only reads %x, so the first store need not wait for it.
// CHECK-LABEL: func.func @by_operand(
// CHECK: pto.wait_flag[<PIPE_MTE2>, <PIPE_V>, <EVENT_ID0>]
// CHECK-NEXT: call @exp_of
// CHECK-NEXT: pto.set_flag[<PIPE_V>, <PIPE_MTE3>, <EVENT_ID0>]
// CHECK-NEXT: pto.wait_flag[<PIPE_MTE2>, <PIPE_MTE3>, <EVENT_ID0>]
// CHECK-NEXT: pto.tstore
// CHECK-NEXT: pto.wait_flag[<PIPE_V>, <PIPE_MTE3>, <EVENT_ID0>]
// CHECK-NEXT: pto.tstore
func.func @by_operand(%in: !w, %copy: !w, %out: !w, %x: !t, %y: !t) {
  pto.tload ins(%in : !w) outs(%x : !t)
  func.call @exp_of(%x, %y) : (!t, !t) -> ()
  pto.tstore ins(%x : !t) outs(%copy : !w)
  pto.tstore ins(%y : !t) outs(%out : !w)
  return
}

// CHECK-LABEL: func.func @no_body(
// CHECK: pto.barrier <PIPE_ALL>
// CHECK-NEXT: call @unknown
// CHECK-NEXT: pto.barrier <PIPE_ALL>
func.func @no_body(%in: !w, %out: !w, %x: !t) {
  func.call @given_one_tile_twice(%in, %out, %x, %x) : (!w, !w, !t, !t) -> ()
  func.call @unknown(%x) : (!t) -> ()
  return
}
