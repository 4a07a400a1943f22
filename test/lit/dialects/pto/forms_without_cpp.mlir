// RUN: ptopy-opt %s --split-input-file -t cpp --verify-diagnostics
// RUN: ROUNDTRIP

!row = !pto.tile_buf<vec, 1x32xf32>
!ints = !pto.tile_buf<vec, 1x32xi32>
func.func @compare(%row: !row, %k: f32, %tmp: !ints, %hits: !ints, %counts: !ints) {
  // CHECK: pto.tgather ins(%arg0, %arg1, %arg2 : {{.*}}, f32, {{.*}}) outs(%arg3, %arg4 : {{.*}}) {cmpMode = #pto<cmp gt>, offset = 3 : i32}
  // expected-error @+1 {{has no C++ form with a value to compare with}}
  pto.tgather ins(%row, %k, %tmp : !row, f32, !ints) outs(%hits, %counts : !ints, !ints)
    {cmpMode = #pto<cmp gt>, offset = 3 : i32}
  return
}

// -----

func.func @float_as_integer(%x: f32) {
  // expected-error @+1 {{would pass f32 to '%04x'}}
  pto.print ins("%04x", %x : f32)
  return
}
