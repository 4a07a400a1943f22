// RUN: ptopy-opt %s -p pto-plan-memory --verify-diagnostics

!row = !pto.tile_buf<vec, 1x8xf32>

func.func private @filled(%x: f32) -> !row {
  %tile = pto.alloc_tile : !row
  pto.texpands ins(%x : f32) outs(%tile : !row)
  return %tile : !row
}

func.func private @same(%tile: !row) -> !row {
  return %tile : !row
}

func.func @both_at_once(%x: f32, %y: f32, %sum: !row) {
  %a = call @filled(%x) : (f32) -> !row
  // expected-warning @+1 {{overwrites the tile that an earlier call of @filled returned}}
  %b = call @filled(%y) : (f32) -> !row
  pto.tadd ins(%a, %b : !row, !row) outs(%sum : !row)
  return
}

func.func @one_after_the_other(%x: f32, %y: f32, %sum: !row) {
  %a = call @filled(%x) : (f32) -> !row
  %c = call @same(%sum) : (!row) -> !row
  pto.tadd ins(%a, %sum : !row, !row) outs(%sum : !row)
  %b = call @filled(%y) : (f32) -> !row
  %d = call @same(%sum) : (!row) -> !row
  pto.tadd ins(%b, %c : !row, !row) outs(%d : !row)
  return
}
