// RUN: ptopy-opt %s -p pto-insert-sync | filecheck %s

!t = !pto.tile_buf<vec, 4x512xf32>
!row = !pto.tile_buf<vec, 1x512xf32>
!any = !pto.tile_buf<vec, 4x512xf32, valid=?x?>
!wider = !pto.tile_buf<vec, 4x1024xf32, valid=4x512>

// CHECK-LABEL: func.func @vector(
func.func @vector(%a: !t, %b: !t, %c: !t, %d: !t, %e: !t, %f: !t, %row: !row, %wider: !wider, %k: f32) {
  // CHECK-NEXT: pto.tmuls
  // CHECK-NEXT: pto.texp
  pto.tmuls ins(%a, %k : !t, f32) outs(%b : !t)
  pto.texp ins(%b : !t) outs(%c : !t)
  // Column strips, on either side.
  // CHECK-NEXT: pto.barrier <PIPE_V>
  // CHECK-NEXT: pto.tcolexpandadd
  // CHECK-NEXT: pto.barrier <PIPE_V>
  // CHECK-NEXT: pto.texp
  pto.tcolexpandadd ins(%c, %row : !t, !row) outs(%d : !t)
  pto.texp ins(%d : !t) outs(%e : !t)
  // Row by row.
  // CHECK-NEXT: pto.barrier <PIPE_V>
  // CHECK-NEXT: pto.tadd
  pto.tadd ins(%e, %wider : !t, !wider) outs(%f : !t)
  return
}

// With a scalar, the library goes by the types alone, and so takes these in strips.
// CHECK-LABEL: func.func @whole_only_at_run_time(
// CHECK:      pto.texp
// CHECK-NEXT: pto.tmul
// CHECK-NEXT: pto.barrier <PIPE_V>
// CHECK-NEXT: pto.tadds
func.func @whole_only_at_run_time(%a: !t, %b: !t, %k: f32) {
  %c4 = arith.constant 4 : index
  %c512 = arith.constant 512 : index
  %x = pto.alloc_tile valid_row = %c4 valid_col = %c512 : !any
  %y = pto.alloc_tile valid_row = %c4 valid_col = %c512 : !any
  pto.texp ins(%a : !t) outs(%x : !any)
  pto.tmul ins(%x, %x : !any, !any) outs(%y : !any)
  pto.tadds ins(%y, %k : !any, f32) outs(%b : !t)
  return
}

!left = !pto.tile_buf<left, 32x16xf16, valid=31x16, slayout=row_major>
!right = !pto.tile_buf<right, 16x96xf16, slayout=col_major>
!sum = !pto.tile_buf<acc, 32x96xf32, valid=31x96, blayout=col_major, slayout=row_major, fractal=1024>

// Six whole boxes, though twelve are touched.
// CHECK-LABEL: func.func @cube(
// CHECK-NEXT: pto.tmatmul
// CHECK-NEXT: pto.barrier <PIPE_M>
// CHECK-NEXT: pto.tmatmul.acc
func.func @cube(%a: !left, %b: !right, %c: !sum) {
  pto.tmatmul ins(%a, %b : !left, !right) outs(%c : !sum)
  pto.tmatmul.acc ins(%c, %a, %b : !sum, !left, !right) outs(%c : !sum)
  return
}
