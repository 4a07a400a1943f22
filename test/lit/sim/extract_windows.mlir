// RUN: sed s/COLUMN/32/ %s | ptopy check - 2>&1 | filecheck %s --check-prefix=APART
// RUN: sed s/COLUMN/16/ %s | not ptopy check - 2>&1 | filecheck %s --check-prefix=MET

// An insert and an extract touch only their windows of a pool, so they need a flag only where those meet.

!pool = !pto.tile_buf<mat, 32x64xf16, blayout=col_major, slayout=row_major>
!acc = !pto.tile_buf<acc, 32x32xf32, blayout=col_major, slayout=row_major, fractal=1024>
!l = !pto.tile_buf<left, 32x32xf16, slayout=row_major>

func.func @halves(%c: !acc, %pool: !pool, %l: !l) {
  %c0 = arith.constant 0 : index
  %col = arith.constant COLUMN : index
  pto.tinsert ins(%c, %c0, %c0 : !acc, index, index) outs(%pool : !pool)
  pto.textract ins(%pool, %c0, %col : !pool, index, index) outs(%l : !l)
  return
}

// APART: 0 errors, 0 warnings
// MET: error: 'pto.textract' op reads bytes 1024 to 2048 of %pool on PIPE_MTE1, in a RAW race
