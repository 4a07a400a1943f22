// RUN: ptopy-opt %s --split-input-file -p pto-lint --verify-diagnostics

!left = !pto.tile_buf<left, 48x16xf16, valid=?x?, slayout=row_major>
!right = !pto.tile_buf<right, 16x32xf16, slayout=col_major>
!acc = !pto.tile_buf<acc, 48x32xf32, valid=?x?, blayout=col_major, slayout=row_major, fractal=1024>
!packed = !pto.tile_buf<acc, 48x32xf32, valid=?x?, blayout=col_major, slayout=row_major, fractal=1024, compact=1>
func.func @short_products(%b: !right, %c: !acc, %d: !packed) {
  %c16 = arith.constant 16 : index
  %c20 = arith.constant 20 : index
  %a = pto.alloc_tile valid_row = %c20 valid_col = %c16 : !left
  // expected-warning @+1 {{writes its columns of boxes 32 rows apart, but a copy reads dst's 48 apart}}
  pto.tmatmul ins(%a, %b : !left, !right) outs(%c : !acc)
  pto.tmatmul ins(%a, %b : !left, !right) outs(%d : !packed)
  return
}

// -----

!bytes = !pto.tile_buf<vec, 8x64xi8>
!odd = !pto.tile_buf<vec, 8x32xi8, valid=8x5>
!even = !pto.tile_buf<vec, 8x32xi8, valid=8x6>
!mat = !pto.tile_buf<mat, 32x32xf16, blayout=col_major, slayout=row_major>
!left = !pto.tile_buf<left, 16x16xf16, slayout=row_major>
!row = !pto.tile_buf<mat, 1x8xf32>
!bias = !pto.tile_buf<bias, 1x8xf32>
func.func @windows(%bytes: !bytes, %odd: !odd, %even: !even, %m: !mat, %l: !left, %row: !row, %bias: !bias) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  // expected-warning @+1 {{copies bytes by a width that is odd or dynamic}}
  pto.textract ins(%bytes, %c0, %c0 : !bytes, index, index) outs(%odd : !odd)
  // expected-warning @+1 {{starts 8 bytes into a row}}
  pto.tinsert ins(%even, %c0, %c8 : !even, index, index) outs(%bytes : !bytes)
  // expected-warning @+1 {{starts inside a 16x16 box}}
  pto.textract ins(%m, %c8, %c0 : !mat, index, index) outs(%l : !left)
  // expected-warning @+1 {{one row of 64-byte bursts}}
  pto.tmov ins(%row : !row) outs(%bias : !bias)
  emitc.verbatim "// a comment does nothing"
  // expected-warning @+1 {{is C++ that the planner, auto-sync and the checker cannot see into}}
  emitc.verbatim "pipe_barrier(PIPE_ALL);"
  return
}

// -----

!half = !pto.tile_buf<vec, 16x16xf32, valid=?x?>
func.func @ragged(%ring: !pto.ptr<f32>, %slots: i32) attributes {pto.kernel_kind = #pto.kernel_kind<vector>} {
  %c8 = arith.constant 8 : index
  %fifo = pto.initialize_l2g2l_pipe {dir_mask = 1, slot_size = 2048, slot_num = 2, flag_base = 0} (%ring : !pto.ptr<f32>, %slots : i32) -> !pto.pipe
  %core = pto.get_subblock_idx
  %index = arith.index_cast %core : i64 to index
  %cols = arith.subi %c8, %index : index
  %tile = pto.declare_tile -> !half
  pto.set_validshape %tile, %c8, %cols : !half
  // expected-warning @+1 {{splits by a valid shape that differs between the Vector cores}}
  pto.tpop(%tile, %fifo : !half, !pto.pipe) {split = 2}
  return
}
