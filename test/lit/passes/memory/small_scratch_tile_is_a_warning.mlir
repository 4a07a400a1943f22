// RUN: ptopy-opt %s -p pto-materialize-implicit-tmp --verify-diagnostics

!long = !pto.tile_buf<vec, 8x256xf32>
!short = !pto.tile_buf<vec, 8x64xf32>
!row = !pto.tile_buf<vec, 1x64xf32>
!column = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>

func.func @f(%long: !long, %short: !short, %tmp: !row, %row: !row, %column: !column) {
  // expected-warning @+1 {{may write 2304 bytes of tmp, which has 256}}
  pto.trowsum ins(%long, %tmp : !long, !row) outs(%column : !column)
  pto.trowprod ins(%long, %tmp : !long, !row) outs(%column : !column)
  pto.trowmax ins(%long, %short : !long, !short) outs(%column : !column)
  pto.trowsum ins(%short, %tmp : !short, !row) outs(%column : !column)
  // expected-warning @+1 {{may write 1024 bytes of tmp, which has 256}}
  pto.tcolsum ins(%short, %tmp {isBinary = true} : !short, !row) outs(%row : !row)
  return
}

!halves = !pto.tile_buf<vec, 2x32xf16, valid=2x16>
!indices = !pto.tile_buf<vec, 2x16xi32>
!narrow = !pto.tile_buf<vec, 1x32xf32>
!pair = !pto.tile_buf<vec, 2x32xf32>
!places = !pto.tile_buf<vec, 1x32xi32>

func.func @strides(%h: !halves, %g: !halves, %i: !indices, %j: !indices, %a: !narrow, %b: !narrow, %c: !narrow, %pair: !pair, %p: !places) {
  // expected-warning @+1 {{may write 192 bytes of tmp, which has 128}}
  pto.tgather ins(%h, %i, %j : !halves, !indices, !indices) outs(%g : !halves)
  // expected-warning @+1 {{may write 384 bytes of tmp, which has 256}}
  pto.trem ins(%a, %b, %pair : !narrow, !narrow, !pair) outs(%c : !narrow)
  // expected-warning @+1 {{may write 256 bytes of tmp, which has 128}}
  pto.tcolargmax ins(%a, %b : !narrow, !narrow) outs(%p : !places)
  return
}
