// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s

!t = !pto.tile_buf<vec, 16x16xf32>
!row = !pto.tile_buf<vec, 1x16xf32>
!view = !pto.tensor_view<?x?xf32>
!w = !pto.partition_tensor_view<16x16xf32>
!line = !pto.partition_tensor_view<1x16xf32>

// The type says 16 rows, whatever the operand is.
// CHECK-LABEL: func.func @extent_of_the_type(
// CHECK: pto.wait_flag[<PIPE_MTE3>, <PIPE_MTE2>
// CHECK-NEXT: pto.tload
func.func @extent_of_the_type(%p: !pto.ptr<f32>, %x: !t, %y: !row, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c12 = arith.constant 12 : index
  %c16 = arith.constant 16 : index
  %all = pto.make_tensor_view %p, shape = [%c16, %c16], strides = [%c16, %c1] : !view
  %few = arith.minsi %n, %c1 : index
  %block = pto.partition_view %all, offsets = [%c0, %c0], sizes = [%few, %c16] : !view -> !w
  %twelfth = pto.partition_view %all, offsets = [%c12, %c0], sizes = [%c1, %c16] : !view -> !line
  pto.tstore ins(%x : !t) outs(%block : !w)
  pto.tload ins(%twelfth : !line) outs(%y : !row)
  return
}

// A load fills as many rows as its view has.
// CHECK-LABEL: func.func @rows_of_the_view(
// CHECK: pto.wait_flag[<PIPE_MTE2>, <PIPE_V>
// CHECK-NEXT: pto.texp
func.func @rows_of_the_view(%in: !w, %x: !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %top = pto.subview %x[%c0, %c0] sizes [16, 16] valid [%c1, %c16] : !t -> !pto.tile_buf<vec, 16x16xf32, valid=?x?>
  %second = pto.subview %x[%c1, %c0] sizes [1, 16] : !t -> !row
  pto.tload ins(%in : !w) outs(%top : !pto.tile_buf<vec, 16x16xf32, valid=?x?>)
  pto.texp ins(%second : !row) outs(%second : !row)
  return
}

// A table is read as if it were dense, so also beside its window.
// CHECK-LABEL: func.func @indices_leave_a_window(
// CHECK: pto.wait_flag[<PIPE_MTE3>, <PIPE_S>
// CHECK-NEXT: pto.mgather
func.func @indices_leave_a_window(%p: !pto.ptr<f32>, %x: !t, %y: !t, %at: !pto.tile_buf<vec, 16x16xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %all = pto.make_tensor_view %p, shape = [%c16, %c32], strides = [%c32, %c1] : !view
  %left = pto.partition_view %all, offsets = [%c0, %c0], sizes = [%c16, %c16] : !view -> !w
  %right = pto.partition_view %all, offsets = [%c0, %c16], sizes = [%c16, %c16] : !view -> !w
  pto.tstore ins(%x : !t) outs(%right : !w)
  pto.mgather ins(%left, %at : !w, !pto.tile_buf<vec, 16x16xi32>) outs(%y : !t) {coalesce = #pto<coalesce elem>}
  return
}

// A fusion region hands on the handle itself, which then grows.
// CHECK-LABEL: func.func @resized_under_another_name(
// CHECK: pto.wait_flag[<PIPE_MTE2>, <PIPE_V>
// CHECK-NEXT: pto.texp
!any = !pto.tile_buf<vec, 16x16xf32, valid=?x?>
func.func @resized_under_another_name(%in: !pto.partition_tensor_view<?x16xf32>, %x: !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %top = pto.subview %x[%c0, %c0] sizes [16, 16] valid [%c1, %c16] : !t -> !any
  %second = pto.subview %x[%c1, %c0] sizes [1, 16] : !t -> !row
  %same = pto.fusion_region {
    pto.yield(%top) : (!any) -> ()
  } : !any
  pto.set_validshape %same, %c16, %c16 : !any
  pto.tload ins(%in : !pto.partition_tensor_view<?x16xf32>) outs(%top : !any)
  pto.texp ins(%second : !row) outs(%second : !row)
  return
}
