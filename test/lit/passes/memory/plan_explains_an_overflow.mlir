// RUN: ptopy-opt %s --split-input-file --verify-diagnostics -p pto-plan-memory

!most = !pto.tile_buf<vec, 128x256xf32>
func.func @never_in_place() {
  // expected-note @+1 {{%a holds 131072 bytes}}
  %a = pto.alloc_tile : !most
  // expected-note @+1 {{%b holds 131072 bytes}}
  %b = pto.alloc_tile : !most
  %unused = pto.alloc_tile : !most
  // expected-error @+1 {{vec overflow in @never_in_place: 262144 bytes are live at once, and vec holds 196608 on A2/A3}}
  pto.trecip ins(%a : !most) outs(%b : !most)
  return
}

// -----

func.func @one_tile() {
  // expected-error @+1 {{left overflow in @one_tile: 131072 bytes are live at once, and left holds 65536}}
  %a = pto.alloc_tile : !pto.tile_buf<left, 256x256xf16>
  return
}

// -----

!most = !pto.tile_buf<vec, 128x256xf32>
// A load of fewer rows leaves the rest of what the tile held.
func.func @partly_overwritten(%x: f32, %few: !pto.partition_tensor_view<8x256xf32>) {
  %a = pto.alloc_tile : !most
  %b = pto.alloc_tile : !most
  pto.texpands ins(%x : f32) outs(%a : !most)
  // expected-error @+1 {{vec overflow}}
  pto.texpands ins(%x : f32) outs(%b : !most)
  pto.tload ins(%few : !pto.partition_tensor_view<8x256xf32>) outs(%a : !most)
  pto.tabs ins(%a : !most) outs(%a : !most)
  return
}

// -----

!most = !pto.tile_buf<vec, 128x256xf32>
func.func @address_escapes(%x: f32) {
  %a = pto.alloc_tile : !most
  %p = pto.tile_buf_addr %a : !most -> !pto.ptr<f32, ub>
  %number = pto.ptrtoint %p : !pto.ptr<f32, ub> -> i64
  %b = pto.alloc_tile : !most
  // expected-error @+1 {{vec overflow}}
  pto.texpands ins(%x : f32) outs(%b : !most)
  return
}

// -----

!rows = !pto.tile_buf<vec, 184x256xf32>
!column = !pto.tile_buf<vec, 184x1xf32, blayout=col_major>
func.func @library_scratch() {
  %a = pto.alloc_tile : !rows
  %by = pto.alloc_tile : !column
  // expected-note @+2 {{the library's own scratch area, which this op uses, holds 8192 bytes}}
  // expected-error @+1 {{vec overflow}}
  pto.trowexpandmul ins(%a, %by : !rows, !column) outs(%a : !rows)
  return
}

// -----

!acc = !pto.tile_buf<acc, 128x256xf32, blayout=col_major, slayout=row_major, fractal=1024>
!vec = !pto.tile_buf<vec, 128x256xf32>
// The Cube core may write while the Vector core is still at work on its other tile.
module attributes {pto.target_arch = "a5"} {
  func.func @written_by_the_other_core(%x: f32, %sum: !acc) {
    %own = pto.alloc_tile : !vec
    %sent = pto.alloc_tile : !vec
    pto.section.vector {
      // expected-error @+1 {{vec overflow}}
      pto.texpands ins(%x : f32) outs(%own : !vec)
    }
    pto.section.cube {
      pto.tmov ins(%sum : !acc) outs(%sent : !vec)
    }
    return
  }
}
