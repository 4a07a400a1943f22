// RUN: ptopy-opt %s -p pto-lint --verify-diagnostics

!wide = !pto.tile_buf<vec, 16x64xf32>
!tall = !pto.tile_buf<vec, 64x16xf32>
!row32 = !pto.tile_buf<vec, 1x32xf32>
!row64 = !pto.tile_buf<vec, 1x64xf32>
!row256 = !pto.tile_buf<vec, 1x256xf32>
!indices = !pto.tile_buf<vec, 1x32xui32>
!view = !pto.partition_tensor_view<16x64xf32>

func.func @load(%view: !view, %wide: !wide, %row: !row64) {
  // expected-warning @+1 {{reads a 16x64 view, which does not fit in dst, 1x64}}
  pto.tload ins(%view : !view) outs(%row : !row64)
  pto.tload ins(%view : !view) outs(%wide : !wide)
  return
}

func.func @transpose(%src: !wide, %wide: !wide, %tall: !tall) {
  // expected-warning @+1 {{writes 64x16 elements, but dst is 16x64}}
  pto.ttrans ins(%src : !wide) outs(%wide : !wide)
  pto.ttrans ins(%src : !wide) outs(%tall : !tall)
  return
}

func.func @sort(%src: !row32, %indices: !indices, %short: !row32, %records: !row64, %long: !row256, %n: i32) {
  // expected-warning @+1 {{writes 1x64 elements, but dst is 1x32}}
  pto.tsort32 ins(%src, %indices : !row32, !indices) outs(%short : !row32)
  pto.tsort32 ins(%src, %indices : !row32, !indices) outs(%records : !row64)
  // expected-warning @+1 {{writes 1x256 elements, but dst is 1x64}}
  pto.tmrgsort ins(%long, %n : !row256, i32) outs(%records : !row64)
  return
}

func.func @gather(%src: !row256, %dst: !row64) {
  // expected-warning @+1 {{writes 128 elements, but dst is 1x64}}
  pto.tgather ins(%src, {maskPattern = #pto.mask_pattern<P0101>} : !row256) outs(%dst : !row64)
  pto.tgather ins(%src, {maskPattern = #pto.mask_pattern<P0001>} : !row256) outs(%dst : !row64)
  return
}

!floats = !pto.tile_buf<vec, 16x1xf32, blayout=col_major>
!halves = !pto.tile_buf<vec, 16x1xf16, blayout=col_major>

func.func @convert(%src: !floats, %dst: !halves) {
  // expected-warning @+1 {{converts a col_major tile, but the library walks rows}}
  pto.tcvt ins(%src : !floats) outs(%dst : !halves)
  return
}

!bytes = !pto.tile_buf<vec, 16x64xi8>

func.func @convert_in_one_step(%bytes: !bytes, %wide: !wide) {
  // expected-warning @+1 {{converts i8 to f32, which the A2/A3 library cannot: dst is left as it was}}
  pto.tcvt ins(%bytes : !bytes) outs(%wide : !wide)
  return
}

!sums = !pto.tile_buf<acc, 16x64xi32, blayout=col_major, slayout=row_major, fractal=1024>

func.func @store_integers_as_floats(%sums: !sums, %view: !view) {
  // expected-warning @+1 {{stores i32 from acc as f32 with no scale}}
  pto.tstore ins(%sums : !sums) outs(%view : !view)
  return
}
