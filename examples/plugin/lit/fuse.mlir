// RUN: ptopy-opt %s --load-plugin %S/../fuse.py -p demo-fuse --compare-each | filecheck %s
// RUN: ptopy-opt %s --load-plugin %S/../fuse.py -p pto-lower --compare-each -t cpp | filecheck %s --check-prefix=CPP

!tile = !pto.tile_buf<vec, 16x16xf32>
!window = !pto.partition_tensor_view<16x16xf32>

// CHECK-LABEL: func.func @fused
// CHECK-NOT:     pto.tmul
// CHECK:         demo.tmuladd
// CPP-LABEL: void fused
// CPP:         wait_flag(PIPE_MTE2, PIPE_V
// CPP:         TMUL(z, x, x);
// CPP-NEXT:    pipe_barrier(PIPE_V);
// CPP-NEXT:    TADD(z, z, y);
// CPP-NEXT:    set_flag(PIPE_V, PIPE_MTE3
func.func @fused(%a: !window, %b: !window, %out: !window) attributes {pto.entry} {
  %x = pto.alloc_tile : !tile
  %y = pto.alloc_tile : !tile
  %t = pto.alloc_tile : !tile
  %z = pto.alloc_tile : !tile
  pto.tload ins(%a : !window) outs(%x : !tile)
  pto.tmul ins(%x, %x : !tile, !tile) outs(%t : !tile)
  pto.tload ins(%b : !window) outs(%y : !tile)
  pto.tadd ins(%t, %y : !tile, !tile) outs(%z : !tile)
  pto.tstore ins(%z : !tile) outs(%out : !window)
  return
}

// The second load replaces a factor, so the product cannot wait for the sum.
// CHECK-LABEL: func.func @factor_is_replaced
// CHECK:         pto.tmul
// CHECK-NOT:     demo.tmuladd
func.func @factor_is_replaced(%a: !window, %b: !window, %out: !window) attributes {pto.entry} {
  %x = pto.alloc_tile : !tile
  %t = pto.alloc_tile : !tile
  %z = pto.alloc_tile : !tile
  pto.tload ins(%a : !window) outs(%x : !tile)
  pto.tmul ins(%x, %x : !tile, !tile) outs(%t : !tile)
  pto.tload ins(%b : !window) outs(%x : !tile)
  pto.tadd ins(%t, %x : !tile, !tile) outs(%z : !tile)
  pto.tstore ins(%z : !tile) outs(%out : !window)
  return
}
