// RUN: ptopy-opt %s -p pto-materialize-implicit-tmp --verify-diagnostics

!long = !pto.tile_buf<vec, 8x256xf32>
!short = !pto.tile_buf<vec, 8x64xf32>
!row = !pto.tile_buf<vec, 1x64xf32>
!column = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>

func.func @f(%long: !long, %short: !short, %tmp: !row, %row: !row, %column: !column) {
  // expected-warning @+1 {{may write 2048 bytes of tmp, which has 256}}
  pto.trowsum ins(%long, %tmp : !long, !row) outs(%column : !column)
  pto.trowsum ins(%long, %short : !long, !short) outs(%column : !column)
  pto.trowsum ins(%short, %tmp : !short, !row) outs(%column : !column)
  // expected-warning @+1 {{may write 1024 bytes of tmp, which has 256}}
  pto.tcolsum ins(%short, %tmp {isBinary = true} : !short, !row) outs(%row : !row)
  return
}
