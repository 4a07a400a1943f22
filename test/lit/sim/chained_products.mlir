// RUN: sed s/ROWS/48/g %s | ptopy check - 2>&1 | filecheck %s --check-prefix=LONG
// RUN: sed s/ROWS/47/g %s | not ptopy check - 2>&1 | filecheck %s --check-prefix=SHORT

// Only boxes that are wholly valid count toward the ten that need no barrier: 3 x 4, or 2 x 4.

!l = !pto.tile_buf<left, 48x16xf16, valid=ROWSx16, slayout=row_major>
!r = !pto.tile_buf<right, 16x64xf16, slayout=col_major>
!acc = !pto.tile_buf<acc, 48x64xf32, valid=ROWSx64, blayout=col_major, slayout=row_major, fractal=1024>

func.func @twice(%a: !l, %b: !r, %c: !acc) {
  pto.tmatmul ins(%a, %b : !l, !r) outs(%c : !acc)
  pto.tmatmul.acc ins(%c, %a, %b : !acc, !l, !r) outs(%c : !acc)
  return
}

// LONG: 0 errors, 0 warnings
// SHORT: error: 'pto.tmatmul.acc' op reads bytes 0 to 12288 of %c on PIPE_M, in a RAW race
