// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s

!acc = !pto.tile_buf<acc, 16x16xf32, blayout=col_major, slayout=row_major, fractal=1024>
!left = !pto.tile_buf<left, 16x16xf16, slayout=row_major>
!right = !pto.tile_buf<right, 16x16xf16, slayout=col_major>
!part = !pto.partition_tensor_view<16x16xf32>
// CHECK-LABEL: @both
// CHECK-NOT:   _flag
func.func @both(%a: !left, %b: !right, %c: !acc, %out: !part) {
  pto.tmatmul ins(%a, %b : !left, !right) outs(%c : !acc) {accPhase = #pto<acc_phase partial>}
  pto.tmatmul.acc ins(%c, %a, %b : !acc, !left, !right) outs(%c : !acc) {accPhase = #pto<acc_phase final>}
  pto.tstore ins(%c : !acc) outs(%out : !part) {stPhase = #pto<st_phase final>}
  pto.tmatmul ins(%a, %b : !left, !right) outs(%c : !acc) {accPhase = #pto<acc_phase final>}
  return
}

// CHECK-LABEL: @only_the_product
// CHECK:       pto.wait_flag[<PIPE_M>, <PIPE_FIX>
func.func @only_the_product(%a: !left, %b: !right, %c: !acc, %out: !part) {
  pto.tmatmul ins(%a, %b : !left, !right) outs(%c : !acc) {accPhase = #pto<acc_phase final>}
  pto.tstore ins(%c : !acc) outs(%out : !part)
  return
}
