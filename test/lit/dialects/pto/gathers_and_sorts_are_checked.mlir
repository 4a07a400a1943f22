// RUN: DIAGNOSTICS

func.func @no_scratch(%s: !pto.tile_buf<vec, 1x32xf32>, %i: !pto.tile_buf<vec, 1x32xi32>) {
  // expected-error @below {{expects a tmp tile after indices on A2/A3}}
  pto.tgather ins(%s, %i : !pto.tile_buf<vec, 1x32xf32>, !pto.tile_buf<vec, 1x32xi32>) outs(%s : !pto.tile_buf<vec, 1x32xf32>)
  return
}

// -----

func.func @no_selector(%s: !pto.tile_buf<vec, 1x32xf32>) {
  // expected-error @below {{expects exactly one of indices, a maskPattern}}
  pto.tgather ins(%s : !pto.tile_buf<vec, 1x32xf32>) outs(%s : !pto.tile_buf<vec, 1x32xf32>)
  return
}

// -----

func.func @comparison(%s: !pto.tile_buf<vec, 1x32xf32>, %k: f32, %i: !pto.tile_buf<vec, 1x32xi32>) {
  // expected-error @below {{expects cmpMode to be eq or gt, got lt}}
  pto.tgather ins(%s, %k, %i : !pto.tile_buf<vec, 1x32xf32>, f32, !pto.tile_buf<vec, 1x32xi32>) outs(%i, %i : !pto.tile_buf<vec, 1x32xi32>, !pto.tile_buf<vec, 1x32xi32>) {cmpMode = #pto<cmp lt>}
  return
}

// -----

func.func @axis(%s: !pto.tile_buf<vec, 1x32xf32>, %d: !pto.tile_buf<vec, 1x32xf32>) {
  // expected-error @below {{expects axis to be "row" or "col"}}
  pto.tgather ins(%s, {maskPattern = #pto.mask_pattern<P0101>} : !pto.tile_buf<vec, 1x32xf32>, "up") outs(%d : !pto.tile_buf<vec, 1x32xf32>)
  return
}

// -----

func.func @spread(%s: !pto.tile_buf<vec, 1x32xf32>, %d: !pto.tile_buf<vec, 1x32xf32>) {
  // expected-error @below {{valid shape 1x64 for P0101, got 1x32}}
  pto.tscatter ins(%s, {maskPattern = #pto.mask_pattern<P0101>} : !pto.tile_buf<vec, 1x32xf32>, "row") outs(%d : !pto.tile_buf<vec, 1x32xf32>)
  return
}

// -----

func.func @index_width(%s: !pto.tile_buf<vec, 1x32xf16>, %i: !pto.tile_buf<vec, 1x32xi32>) {
  // expected-error @below {{element type of indexes to be i16 or ui16}}
  pto.tscatter ins(%s, %i : !pto.tile_buf<vec, 1x32xf16>, !pto.tile_buf<vec, 1x32xi32>) outs(%s : !pto.tile_buf<vec, 1x32xf16>)
  return
}

// -----

func.func @row_indices(%m: !pto.partition_tensor_view<8x32xf32>, %i: !pto.tile_buf<vec, 1x32xi32>, %d: !pto.tile_buf<vec, 1x32xf32>) {
  // expected-error @below {{expects idx to be 1x1 row_major or 1x1 col_major for coalesce = row, got 1x32}}
  pto.mgather ins(%m, %i : !pto.partition_tensor_view<8x32xf32>, !pto.tile_buf<vec, 1x32xi32>) outs(%d : !pto.tile_buf<vec, 1x32xf32>) {coalesce = #pto<coalesce row>}
  return
}

// -----

func.func @cube_indices(%m: !pto.partition_tensor_view<8x16xf32>, %i: !pto.tile_buf<vec, 1x32xi32>, %d: !pto.tile_buf<mat, 32x16xf32, blayout=col_major, slayout=row_major>) {
  // expected-error @below {{the Cube core cannot read vec}}
  pto.mgather ins(%m, %i : !pto.partition_tensor_view<8x16xf32>, !pto.tile_buf<vec, 1x32xi32>) outs(%d : !pto.tile_buf<mat, 32x16xf32, blayout=col_major, slayout=row_major>) {coalesce = #pto<coalesce row>}
  return
}

// -----

func.func @options_alone(%s: !pto.tile_buf<vec, 1x32xf32>, %i: !pto.tile_buf<vec, 1x32xi32>, %m: !pto.partition_tensor_view<64xf32>) {
  // expected-error @below {{expects coalesce along with}}
  pto.mscatter ins(%s, %i : !pto.tile_buf<vec, 1x32xf32>, !pto.tile_buf<vec, 1x32xi32>) outs(%m : !pto.partition_tensor_view<64xf32>) {scatterOob = #pto<scatter_oob skip>}
  return
}

// -----

func.func @short_scratch(%s: !pto.tile_buf<vec, 1x40xf32>, %i: !pto.tile_buf<vec, 1x40xui32>, %d: !pto.tile_buf<vec, 1x128xf32>) {
  // expected-error @below {{expects tmp to hold 256 bytes}}
  pto.tsort32 ins(%s, %i, %s : !pto.tile_buf<vec, 1x40xf32>, !pto.tile_buf<vec, 1x40xui32>, !pto.tile_buf<vec, 1x40xf32>) outs(%d : !pto.tile_buf<vec, 1x128xf32>)
  return
}

// -----

func.func @block_length(%s: !pto.tile_buf<vec, 1x32xf32>) {
  %n = arith.constant 48 : i32
  // expected-error @below {{positive multiple of 64, got 48}}
  pto.tmrgsort ins(%s, %n : !pto.tile_buf<vec, 1x32xf32>, i32) outs(%s : !pto.tile_buf<vec, 1x32xf32>)
  return
}

// -----

func.func @merge_scratch(%s: !pto.tile_buf<vec, 1x32xf32>, %n: vector<4xi16>) {
  // expected-error @below {{expects tmp to have at least 64 columns}}
  pto.tmrgsort ins(%s, %s, %s : !pto.tile_buf<vec, 1x32xf32>, !pto.tile_buf<vec, 1x32xf32>, !pto.tile_buf<vec, 1x32xf32>) outs(%s, %n : !pto.tile_buf<vec, 1x32xf32>, vector<4xi16>)
  return
}

// -----

func.func @histogram_on_a3(%s: !pto.tile_buf<vec, 1x32xf32>) {
  // expected-error @below {{needs A5}}
  pto.thistogram ins(%s, %s : !pto.tile_buf<vec, 1x32xf32>, !pto.tile_buf<vec, 1x32xf32>) outs(%s : !pto.tile_buf<vec, 1x32xf32>)
  return
}

// -----

module attributes {pto.target_arch = "a5"} {
  func.func @histogram_filter(%s: !pto.tile_buf<vec, 1x32xui32>, %i: !pto.tile_buf<vec, 1x32xui8>, %d: !pto.tile_buf<vec, 1x256xui32>) {
    // expected-error @below {{expects idx to be a plain 2x32 row_major tile for byte 1}}
    pto.thistogram ins(%s, %i : !pto.tile_buf<vec, 1x32xui32>, !pto.tile_buf<vec, 1x32xui8>) outs(%d : !pto.tile_buf<vec, 1x256xui32>)
    return
  }
}

// -----

func.func @small_target(%s: !pto.tile_buf<vec, 2x8xi32>, %d: !pto.tile_buf<vec, 1x8xi32>) {
  // expected-error @below {{expects dst to have at least 2 valid rows to cover src, got 1}}
  pto.tscatter ins(%s, %s : !pto.tile_buf<vec, 2x8xi32>, !pto.tile_buf<vec, 2x8xi32>) outs(%d : !pto.tile_buf<vec, 1x8xi32>)
  return
}
