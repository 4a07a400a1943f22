// RUN: ptopy-opt %s --split-input-file --verify-diagnostics -p pto-plan-memory --no-sync

!most = !pto.tile_buf<vec, 128x256xf32>
// expected-warning @+1 {{has tiles that share bytes of vec, and nothing orders them}}
func.func @reuse_without_sync(%x: f32) {
  %a = pto.alloc_tile : !most
  %b = pto.alloc_tile : !most
  pto.texpands ins(%x : f32) outs(%a : !most)
  pto.texpands ins(%x : f32) outs(%b : !most)
  return
}
// EXAMPLE: pto-plan-memory

// -----

// expected-warning @+1 {{needs more of bias than the 1024 bytes that the hardware has}}
func.func @more_than_the_bias_table() {
  %a = pto.alloc_tile : !pto.tile_buf<bias, 1x512xf32>
  return
}

// -----

!row = !pto.tile_buf<vec, 1x8xf32>
func.func @expects_a_new_tile_on_each_trip(%x: f32, %start: !row, %n: index) {
  %last = scf.for %i = %n to %n step %n iter_args(%previous = %start) -> (!row) {
    %next = pto.alloc_tile : !row
    pto.texpands ins(%x : f32) outs(%next : !row)
    // expected-warning @+1 {{may read the tile of the previous trip after this trip has overwritten it}}
    pto.tadd ins(%previous, %next : !row, !row) outs(%next : !row)
    scf.yield %next : !row
  }
  return
}

// -----

!row = !pto.tile_buf<vec, 1x8xf32>
func.func @updates_the_carried_tile_in_place(%start: !row, %n: index) {
  %last = scf.for %i = %n to %n step %n iter_args(%previous = %start) -> (!row) {
    %next = pto.alloc_tile : !row
    pto.tadd ins(%previous, %previous : !row, !row) outs(%next : !row)
    scf.yield %next : !row
  }
  return
}
