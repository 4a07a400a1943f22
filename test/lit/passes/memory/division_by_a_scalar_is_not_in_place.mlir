// RUN: ptopy-opt %s -p pto-plan-memory --pto-arch=a5 | filecheck %s
// RUN: not ptopy-opt %s -p pto-plan-memory --pto-arch=a3 2>&1 | filecheck %s --check-prefix=A3

// Only one of these fits. A2/A3 fills dst with the scalar before it reads the tile.
!most = !pto.tile_buf<vec, 128x256xf32>

// CHECK-COUNT-2: arith.constant 0 : i64
// A3: error: vec overflow in @inverse
func.func @inverse(%x: f32) {
  %a = pto.alloc_tile : !most
  %b = pto.alloc_tile : !most
  pto.texpands ins(%x : f32) outs(%a : !most)
  pto.tdivs ins(%x, %a : f32, !most) outs(%b : !most)
  return
}
