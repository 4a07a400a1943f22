// RUN: ptopy-opt %s -p pto-confine-tile-pointers --split-input-file | filecheck %s
// EXAMPLE: pto-confine-tile-pointers

// CHECK-LABEL: func.func @planned
// CHECK:       pto.tile_buf_addr %{{[a-z0-9]+}} {pto.in_bounds}
func.func @planned() {
  %tile = pto.alloc_tile : !pto.tile_buf<vec, 8x64xf32>
  %first = pto.tile_buf_addr %tile : !pto.tile_buf<vec, 8x64xf32> -> !pto.ptr<f32, ub>
  return
}

// -----

// CHECK-LABEL: func.func @placed
// CHECK-NOT:   pto.in_bounds
func.func @placed(%at: i64) {
  %tile = pto.alloc_tile addr = %at : !pto.tile_buf<vec, 8x64xf32>
  %first = pto.tile_buf_addr %tile : !pto.tile_buf<vec, 8x64xf32> -> !pto.ptr<f32, ub>
  return
}
