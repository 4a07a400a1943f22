// RUN: ptopy-opt %s --split-input-file -p pto-lint --verify-diagnostics

// Forms that the A2/A3 library gets wrong or does not compile, beside forms that it gets right.

!whole = !pto.tile_buf<vec, 8x32xf32>
!part = !pto.tile_buf<vec, 8x8xf32, valid=8x5>
!row = !pto.tile_buf<vec, 1x8xf32, valid=1x5>
!blocks = !pto.tile_buf<vec, 8x8xf32>
!rows = !pto.tile_buf<vec, 4x8xf32>
!bytes = !pto.tile_buf<vec, 8x64xi8>
!odd = !pto.tile_buf<vec, 8x32xi8, valid=8x7>
func.func @beside_a_window(%w: !whole, %own: !part, %r: !row, %b: !bytes, %k: i8, %big: !whole, %few: !rows) {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %p = pto.subview %w[%c0, %c0] sizes [8, 8] valid [%c8, %c5] : !whole -> !part
  // expected-warning @+1 {{units of 32 bytes on A2/A3, so it overwrites what lies beside the 5 columns}}
  pto.tcolexpand ins(%r : !row) outs(%p : !part)
  pto.tcolexpand ins(%r : !row) outs(%own : !part)
  %o = pto.subview %b[%c0, %c0] sizes [8, 32] valid [%c8, %c7] : !bytes -> !odd
  // expected-warning @+1 {{units of 2 bytes}}
  pto.texpands ins(%k : i8) outs(%o : !odd)
  %d = pto.subview %w[%c0, %c0] sizes [8, 8] : !whole -> !blocks
  %s = pto.subview %big[%c0, %c0] sizes [8, 8] : !whole -> !blocks
  // expected-warning @+1 {{units of 128 bytes}}
  pto.tpartadd ins(%s, %few : !blocks, !rows) outs(%d : !blocks)
  return
}

// -----

!src = !pto.tile_buf<vec, 4x32xf16, valid=?x?, pad=2>
!dst = !pto.tile_buf<vec, 4x32xf16, pad=2>
!view = !pto.partition_tensor_view<4x20xf16>
func.func @same_pad(%v: !view, %d: !dst) {
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %c20 = arith.constant 20 : index
  %s = pto.alloc_tile valid_row = %c4 valid_col = %c20 : !src
  pto.tload ins(%v : !view) outs(%s : !src)
  pto.tfillpad ins(%s : !src) outs(%d : !dst)
  pto.texp ins(%s : !src) outs(%s : !src)
  // expected-warning @+1 {{leaves the rest of the last valid 32 bytes}}
  pto.tfillpad ins(%s : !src) outs(%d : !dst)
  pto.set_validshape %s, %c4, %c16 : !src
  pto.tfillpad ins(%s : !src) outs(%d : !dst)
  return
}

// -----

!m = !pto.tile_buf<mat, 16x16xf16, valid=9x9, blayout=col_major, slayout=row_major, pad=1>
func.func @pad_in_mat(%a: !m, %b: !m) {
  pto.tfillpad ins(%a : !m) outs(%a : !m)
  // expected-warning @+1 {{copies nothing from src}}
  pto.tfillpad ins(%a : !m) outs(%b : !m)
  return
}
// EXAMPLE: pto-lint

// -----

!t = !pto.tile_buf<vec, 8x8xf32>
!i = !pto.tile_buf<vec, 8x8xi32>
!r = !pto.tile_buf<vec, 8x8xf32, valid=1x8>
func.func @in_place(%x: !t, %i: !i, %j: !i) {
  // expected-warning @+1 {{finished with src}}
  pto.tgather ins(%x, %i, %j : !t, !i, !i) outs(%x : !t)
  // expected-warning @+1 {{finished with src}}
  pto.ttrans ins(%x : !t) outs(%x : !t)
  // expected-warning @+1 {{finished with src}}
  pto.tscatter ins(%x, %i : !t, !i) outs(%x : !t)
  // expected-warning @+1 {{finished with src1}}
  pto.tcolexpandadd ins(%x, %x : !t, !t) outs(%x : !t)
  return
}

// -----

!c = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>
!any = !pto.tile_buf<vec, 8x1xf32, valid=?x?, blayout=col_major>
func.func @columns(%c: !c, %d: !any, %k: f32) {
  pto.tadds ins(%c, %k : !c, f32) outs(%c : !c)
  // expected-warning @+1 {{the library walks rows}}
  pto.tadds ins(%d, %k : !any, f32) outs(%d : !any)
  return
}

// -----

!t = !pto.tile_buf<vec, 8x32xf16, valid=?x?>
!c = !pto.tile_buf<vec, 16x1xf16, valid=0x0, blayout=col_major>
func.func @idle_core(%x: !t, %c: !c) {
  pto.trowexpandsub ins(%x, %c : !t, !c) outs(%x : !t)
  pto.trowexpandadd ins(%x, %c : !t, !c) outs(%x : !t)
  return
}

// -----

!w = !pto.tile_buf<vec, 1x32xi32>
!h = !pto.tile_buf<vec, 1x32xi16>
!m = !pto.tile_buf<vec, 1x32xui8>
func.func @integers(%w: !w, %h: !h, %m: !m, %k: i16) {
  %odd = arith.constant 16777217 : i32
  %five = arith.constant 5 : i16
  // expected-warning @+1 {{subtracts 16777216 and not 16777217}}
  pto.tsubs ins(%w, %odd : !w, i32) outs(%w : !w)
  pto.tcmps ins(%h, %five : !h, i16) outs(%m : !m)
  // expected-warning @+1 {{compares 16-bit integers as f16}}
  pto.tcmps ins(%h, %k : !h, i16) outs(%m : !m)
  return
}

// -----

!h = !pto.tile_buf<vec, 1x32xf16>
!i = !pto.tile_buf<vec, 1x32xi32>
!two = !pto.tile_buf<vec, 2x32xi32>
!pairs = !pto.tile_buf<vec, 1x128xf16>
!wide = !pto.tile_buf<vec, 2x64xf16, valid=1x32>
!m = !pto.tile_buf<vec, 1x32xui8>
func.func @does_not_compile(%h: !h, %g: !h, %i: !i, %j: !i, %two: !two, %p: !pairs, %w: !wide, %m: !m, %k: i32) {
  // expected-warning @+1 {{has dst of f16, which the A2/A3 library does not take}}
  pto.tfmod ins(%h, %h : !h, !h) outs(%g : !h)
  // expected-warning @+1 {{has src of i32}}
  pto.tcolargmax ins(%i : !i) outs(%j : !i)
  // expected-warning @+1 {{has idx of i32}}
  pto.tsort32 ins(%h, %i : !h, !i) outs(%p : !pairs)
  // expected-warning @+1 {{a tile of 2 rows}}
  pto.tci ins(%k : i32) outs(%two : !two)
  // expected-warning @+1 {{has dst and src0 with different strides}}
  pto.tsel ins(%m, %w, %h : !m, !wide, !h) outs(%g : !h)
  return
}

// -----

!t = !pto.tile_buf<vec, 4x384xf32>
!tmp = !pto.tile_buf<vec, 32x128xf32>
!c = !pto.tile_buf<vec, 8x1xf32, valid=4x1, blayout=col_major>
func.func @rows_of_scratch(%x: !t, %tmp: !tmp, %c: !c) {
  pto.trowmax ins(%x, %tmp : !t, !tmp) outs(%c : !c)
  // expected-warning @+1 {{needs 768 bytes in each row of tmp on A2/A3, got 512}}
  pto.trowsum ins(%x, %tmp : !t, !tmp) outs(%c : !c)
  return
}

// -----

!t = !pto.tile_buf<vec, 4x16xf32>
!d = !pto.tile_buf<vec, 4x16xf32, valid=4x8>
!half = !pto.tile_buf<vec, 2x16xf32>
!o = !pto.tile_buf<vec, 4x8xi32>
!list = !pto.tile_buf<vec, 1x320xf32>
func.func @gathers(%x: !t, %d: !d, %h: !half, %y: !t, %o: !o, %l: !list, %m: !list) {
  // expected-warning @+1 {{packs rows of 8 elements end to end}}
  pto.tgather ins(%x, {maskPattern = #pto.mask_pattern<P0101>} : !t, "row") outs(%d : !d)
  // expected-warning @+1 {{for each of the 4 valid rows of src, but dst has 2}}
  pto.tgather ins(%x, {maskPattern = #pto.mask_pattern<P0101>} : !t, "col") outs(%h : !half)
  // expected-warning @+1 {{writes 64 elements of a row}}
  pto.tgatherb ins(%x, %o : !t, !o) outs(%y : !t)
  %n = arith.constant 64 : i32
  // expected-warning @+1 {{leaves out the last 64 columns}}
  pto.tmrgsort ins(%l, %n : !list, i32) outs(%m : !list)
  return
}

// -----

!t = !pto.tile_buf<vec, 8x8xf32>
!down = !pto.tile_buf<vec, 8x1xi32, blayout=col_major>
!along = !pto.tile_buf<vec, 1x8xi32>
!v = !pto.partition_tensor_view<32x8xf32>
func.func @tables(%x: !t, %down: !down, %along: !along, %v: !v) {
  // expected-warning @+1 {{has a col_major idx}}
  pto.mgather ins(%v, %down : !v, !down) outs(%x : !t) {coalesce = #pto<coalesce row>}
  // expected-warning @+1 {{only adds}}
  pto.mscatter ins(%x, %along : !t, !along) outs(%v : !v) {coalesce = #pto<coalesce row>, scatterAtomicOp = #pto<scatter_atomic_op max>}
  return
}
