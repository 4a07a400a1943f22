// RUN: ptopy-opt %s --split-input-file -p pto-lint --verify-diagnostics

// Forms that the A5 library gets wrong or does not compile, beside forms that it gets right.

!t = !pto.tile_buf<vec, 4x64xf32>
!wide = !pto.tile_buf<vec, 4x128xf32, valid=4x64>
!m = !pto.tile_buf<vec, 4x32xui8>
!words = !pto.tile_buf<vec, 4x8xui32>
!long = !pto.tile_buf<vec, 1x512xi8>
!bits = !pto.tile_buf<vec, 1x64xui8>
module attributes {pto.target_arch = "a5"} {
  func.func @masks(%x: !t, %w: !wide, %m: !m, %words: !words, %l: !long, %bits: !bits) {
    pto.tcmp ins(%x, %x : !t, !t) outs(%m : !m)
    // expected-warning @+1 {{reads the wrong rows}}
    pto.tcmp ins(%x, %w : !t, !wide) outs(%m : !m)
    pto.tsel ins(%m, %x, %x : !m, !t, !t) outs(%x : !t)
    // expected-warning @+1 {{its elements are ui32}}
    pto.tsel ins(%words, %x, %x : !words, !t, !t) outs(%x : !t)
    // expected-warning @+1 {{beyond 256 columns of bytes}}
    pto.tsel ins(%bits, %l, %l : !bits, !long, !long) outs(%l : !long)
    return
  }
}

// -----

!part = !pto.tile_buf<vec, 8x32xi8>
!d = !pto.tile_buf<vec, 8x64xi8>
!t = !pto.tile_buf<vec, 1x32xf32>
!i = !pto.tile_buf<vec, 1x32xi16>
module attributes {pto.target_arch = "a5"} {
  func.func @narrow_offsets(%a: !part, %d: !d, %x: !t, %y: !t, %i: !i) {
    // expected-warning @+1 {{only the first 256 elements}}
    pto.tconcat ins(%a, %a : !part, !part) outs(%d : !d)
    // expected-warning @+1 {{as 32 bits on A5, but they are i16}}
    pto.tgather ins(%x, %i : !t, !i) outs(%y : !t)
    return
  }
}

// -----

!q = !pto.tile_buf<vec, 8x96xi8>
!t = !pto.tile_buf<vec, 8x96xf32>
!roomy = !pto.tile_buf<vec, 8x128xf32, valid=8x96>
!c = !pto.tile_buf<vec, 8x1xf32, blayout=col_major>
!tall = !pto.tile_buf<vec, 32x16xf32>
module attributes {pto.target_arch = "a5"} {
  func.func @past_the_end(%q: !q, %x: !t, %r: !roomy, %c: !c, %tall: !tall) {
    pto.tdequant ins(%q, %c, %c : !q, !c, !c) outs(%r : !roomy)
    // expected-warning @+1 {{writes 128 elements of a row}}
    pto.tdequant ins(%q, %c, %c : !q, !c, !c) outs(%x : !t)
    %zero = arith.constant 0 : i32
    pto.ttri ins(%zero : i32) outs(%x : !t)
    // expected-warning @+1 {{writes 32 elements of a row}}
    pto.ttri ins(%zero : i32) outs(%tall : !tall)
    return
  }
}

// -----

!t = !pto.tile_buf<vec, 8x16xf32>
!top = !pto.tile_buf<vec, 8x16xf32, valid=4x16>
!side = !pto.tile_buf<vec, 8x16xf32, valid=8x4>
module attributes {pto.target_arch = "a5"} {
  func.func @parts(%x: !t, %y: !t, %top: !top, %side: !side) {
    pto.tpartadd ins(%x, %top : !t, !top) outs(%y : !t)
    // expected-warning @+1 {{to have dst's valid shape}}
    pto.tpartadd ins(%top, %side : !top, !side) outs(%y : !t)
    return
  }
}

// -----

!b = !pto.tile_buf<vec, 1x32xi8>
!h = !pto.tile_buf<vec, 1x32xbf16>
!t = !pto.tile_buf<vec, 8x8xf32>
module attributes {pto.target_arch = "a5"} {
  func.func @does_not_compile(%b: !b, %h: !h, %g: !h, %x: !t, %y: !t, %k: i8) {
    // expected-warning @+1 {{has dst of i8}}
    pto.tmuls ins(%b, %k : !b, i8) outs(%b : !b)
    // expected-warning @+1 {{has dst of bf16}}
    pto.tpow ins(%h, %h : !h, !h) outs(%g : !h)
    // expected-warning @+1 {{a src of 8 valid columns}}
    pto.trowexpand ins(%x : !t) outs(%y : !t)
    return
  }
}

// -----

!t = !pto.tile_buf<vec, 8x8xf32>
!i = !pto.tile_buf<vec, 1x8xi32>
!v = !pto.partition_tensor_view<32x16xf32>
module attributes {pto.target_arch = "a5"} {
  func.func @tables(%x: !t, %i: !i, %v: !v) {
    // expected-warning @+1 {{they have 16 columns and the tile 8}}
    pto.mgather ins(%v, %i : !v, !i) outs(%x : !t) {coalesce = #pto<coalesce row>}
    return
  }
}

// -----

!values = !pto.tile_buf<vec, 2x128xui32>
!filter = !pto.tile_buf<vec, 1x32xui8>
!bins = !pto.tile_buf<vec, 2x512xui32, valid=2x256>
module attributes {pto.target_arch = "a5"} {
  func.func @rows_of_bins(%x: !values, %f: !filter, %bins: !bins) {
    // expected-warning @+1 {{writes its rows 256 elements apart, but those of dst have 512}}
    pto.thistogram ins(%x, %f : !values, !filter) outs(%bins : !bins) {byte = 3 : i32}
    return
  }
}
