// RUN: ptopy compile %s --plan-memory-impl=modern --plan-memory-order-by-size --enable-plan-memory --plan-memory-allocator=interval | filecheck %s
// RUN: ptopy compile %s --plan-memory-impl=newest 2> %t || filecheck %s --check-prefix=UNKNOWN --input-file %t
// RUN: test -s %t

// CHECK: TASSIGN(t, 0);
// UNKNOWN: error: argument --plan-memory-impl: invalid choice: 'newest'
func.func @f(%x: f32) {
  %t = pto.alloc_tile : !pto.tile_buf<vec, 1x8xf32>
  pto.texpands ins(%x : f32) outs(%t : !pto.tile_buf<vec, 1x8xf32>)
  return
}
