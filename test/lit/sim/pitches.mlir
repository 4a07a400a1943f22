// RUN: sed s/MODE/0/g %s | ptopy check - 2>&1 | filecheck %s
// RUN: sed s/MODE/0/g %s | ptopy run - 2>&1 | filecheck %s
// RUN: sed s/MODE/1/g %s | ptopy check - 2>&1 | filecheck %s --check-prefix=COMPACT
// RUN: sed s/MODE/1/g %s | ptopy run - 2>&1 | filecheck %s --check-prefix=COMPACT

// A product takes its operands to be packed by their valid shapes, and only compact tiles are copied so.

!am = !pto.tile_buf<mat, 48x32xf16, blayout=col_major, slayout=row_major>
!bm = !pto.tile_buf<mat, 32x64xf16, blayout=col_major, slayout=row_major>
!l = !pto.tile_buf<left, 48x32xf16, valid=20x32, slayout=row_major>
!r = !pto.tile_buf<right, 32x64xf16, valid=32x32, slayout=col_major, compact=MODE>
!acc = !pto.tile_buf<acc, 48x64xf32, valid=20x32, blayout=col_major, slayout=row_major, fractal=1024, compact=MODE>
!out = !pto.partition_tensor_view<20x32xf32>

func.func @short_and_narrow(%am: !am, %bm: !bm, %out: !out) {
  %l = pto.alloc_tile : !l
  %r = pto.alloc_tile : !r
  %c = pto.alloc_tile : !acc
  pto.tmov ins(%am : !am) outs(%l : !l)
  pto.tmov ins(%bm : !bm) outs(%r : !r)
  pto.barrier <PIPE_ALL>
  // CHECK: warning: 'pto.tmatmul' op reads right as laid out for 32 columns, but it was written for 64 columns
  pto.tmatmul ins(%l, %r : !l, !r) outs(%c : !acc)
  pto.barrier <PIPE_ALL>
  // CHECK: warning: 'pto.tstore' op reads acc as laid out for 48 rows, but it was written for 32 rows
  pto.tstore ins(%c : !acc) outs(%out : !out)
  pto.barrier <PIPE_ALL>
  return
}

// COMPACT-NOT: warning:
// COMPACT: {{0 errors, 0 warnings|%out: 640 of float32, written, from -?[0-9]}}
