// RUN: ptopy-opt %s --verify-diagnostics -p pto-plan-memory

!vec = !pto.tile_buf<vec, 8x8xf32>
func.func private @make(%x: f32) -> !vec {
  %tile = pto.alloc_tile : !vec
  pto.texpands ins(%x : f32) outs(%tile : !vec)
  return %tile : !vec
}
func.func private @forward(%x: f32) -> !vec {
  %tile = call @make(%x) : (f32) -> !vec
  return %tile : !vec
}
func.func @carried(%x: f32, %n: index, %sum: !vec) {
  %last = scf.for %i = %n to %n step %n iter_args(%previous = %sum) -> !vec {
    // expected-warning @+1 {{overwrites the tile that an earlier call of @make returned}}
    %tile = func.call @forward(%x) : (f32) -> !vec
    pto.tadd ins(%previous, %tile : !vec, !vec) outs(%sum : !vec)
    scf.yield %tile : !vec
  }
  return
}
func.func @read_in_time(%x: f32, %n: index, %sum: !vec) {
  %last = scf.for %i = %n to %n step %n iter_args(%previous = %sum) -> !vec {
    pto.tabs ins(%previous : !vec) outs(%sum : !vec)
    %tile = func.call @forward(%x) : (f32) -> !vec
    scf.yield %tile : !vec
  }
  return
}
func.func @by_two_ways(%x: f32, %sum: !vec) {
  %one = call @make(%x) : (f32) -> !vec
  // expected-warning @+1 {{overwrites the tile that an earlier call of @make returned}}
  %other = call @forward(%x) : (f32) -> !vec
  pto.tadd ins(%one, %other : !vec, !vec) outs(%sum : !vec)
  return
}
