// RUN: ptopy-opt %s --split-input-file -p pto-insert-sync | filecheck %s

!part = !pto.tile_buf<vec, 4x16xf16, valid=?x?>
!t = !pto.tile_buf<vec, 4x32xf16>
!w = !pto.partition_tensor_view<4x32xf16>
!lengths = !pto.tile_buf<vec, 4x8xi32>
!bits = !pto.tile_buf<vec, 4x32xui8, valid=4x4>

// CHECK-LABEL: func.func @concat_of_any_width(
// CHECK:      pto.tconcat
// CHECK:      pto.wait_flag[<PIPE_S>, <PIPE_MTE3>
// CHECK:      pto.tstore
func.func @concat_of_any_width(%a: !part, %b: !part, %d: !t, %out: !w) {
  pto.tconcat ins(%a, %b : !part, !part) outs(%d : !t)
  pto.tstore ins(%d : !t) outs(%out : !w)
  return
}

// CHECK-LABEL: func.func @concat_of_whole_blocks(
// CHECK-NOT:  PIPE_S
// CHECK:      return
func.func @concat_of_whole_blocks(%b: !part, %d: !t, %out: !w) {
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %a = pto.alloc_tile valid_row = %c4 valid_col = %c16 : !part
  pto.tconcat ins(%a, %b : !part, !part) outs(%d : !t)
  pto.tstore ins(%d : !t) outs(%out : !w)
  return
}

// CHECK-LABEL: func.func @computed_lengths(
// CHECK:      pto.wait_flag[<PIPE_V>, <PIPE_S>
// CHECK-NEXT: pto.tconcatidx
func.func @computed_lengths(%a: !part, %n: !lengths, %d: !t, %k: i32) {
  pto.texpands ins(%k : i32) outs(%n : !lengths)
  pto.tconcatidx ins(%a, %a, %n, %n : !part, !part, !lengths, !lengths) outs(%d : !t)
  return
}

// CHECK-LABEL: func.func @scratch_that_is_being_stored(
// CHECK:      pto.wait_flag[<PIPE_MTE3>, <PIPE_S>
// CHECK:      pto.tsels
func.func @scratch_that_is_being_stored(%mask: !bits, %x: !t, %tmp: !t, %d: !t, %k: f16, %out: !w) {
  pto.tstore ins(%tmp : !t) outs(%out : !w)
  pto.tsels ins(%mask, %x, %tmp, %k : !bits, !t, !t, f16) outs(%d : !t)
  return
}

!bytes = !pto.tile_buf<vec, 4x32xi8, valid=4x5>
!padded = !pto.tile_buf<vec, 4x32xi8, pad=1>

// CHECK-LABEL: func.func @padding_of_bytes(
// CHECK:      pto.tfillpad
// CHECK:      pto.wait_flag[<PIPE_S>, <PIPE_MTE3>
// CHECK:      pto.tstore
func.func @padding_of_bytes(%x: !bytes, %d: !padded, %out: !pto.partition_tensor_view<4x32xi8>) {
  pto.tfillpad ins(%x : !bytes) outs(%d : !padded)
  pto.tstore ins(%d : !padded) outs(%out : !pto.partition_tensor_view<4x32xi8>)
  return
}

// -----

!t = !pto.tile_buf<vec, 4x32xi32>
module attributes {pto.target_arch = "a5"} {
  // CHECK-LABEL: func.func @integer_division(
  // CHECK:      pto.tdivs
  // CHECK:      pto.wait_flag[<PIPE_S>, <PIPE_V>
  // CHECK-NEXT: pto.tabs
  func.func @integer_division(%x: !t, %y: !t, %k: i32) {
    pto.tdivs ins(%x, %k : !t, i32) outs(%y : !t)
    pto.tabs ins(%y : !t) outs(%y : !t)
    return
  }
}
