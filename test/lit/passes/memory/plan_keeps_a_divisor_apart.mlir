// RUN: ptopy-opt %s --split-input-file -p pto-plan-memory --verify-diagnostics

// Only one of these fits in vec, so the result would have to take the place of its source.
!most = !pto.tile_buf<vec, 128x256xf32>

func.func @tile_over_scalar(%x: f32) {
  %a = pto.alloc_tile : !most
  %b = pto.alloc_tile : !most
  pto.texpands ins(%x : f32) outs(%a : !most)
  pto.tdivs ins(%a, %x : !most, f32) outs(%b : !most)
  return
}

// -----

!most = !pto.tile_buf<vec, 128x256xf32>

func.func @scalar_over_tile(%x: f32) {
  %a = pto.alloc_tile : !most
  %b = pto.alloc_tile : !most
  pto.texpands ins(%x : f32) outs(%a : !most)
  // expected-error @+1 {{vec overflow}}
  pto.tdivs ins(%x, %a : f32, !most) outs(%b : !most)
  return
}
